"""Time and memory as the data grows."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..datasets import dataset
from ..measure import Figure, Job, Words, cold, once, ziggurat

OBLIQUE = ["--mode", "mip", "--azimuth", 22.5, "--elevation", 25, "--size", "1024x1024"]


def whole(name: str, memory: str, folder: Path) -> Figure:
    """Every voxel of level 0, with the same number of rays through each."""
    view = [*OBLIQUE[:-1], "1500x1500", "--pixel-size", 1.8, "--level", 0, "--memory", memory]
    files = {path.stat().st_ino: path for path in dataset(name).glob("0/*/*/*")}
    for path in files.values():  # into the system's file cache
        path.read_bytes()
    return once(ziggurat("render", dataset(name), *view, "-o", folder / "out.png"))


def still(name: str, view: Words, folder: Path) -> Figure:
    return cold(ziggurat("render", dataset(name), *view, "-o", folder / "out.png"), 3)


def vast(view: Words, folder: Path) -> Figure:
    """A store that declares 100,000 x 100,000 x 10,000 voxels, and has one chunk on each level."""
    store, datasets = folder / "vast.ome.zarr", []
    for level in range(12):
        shape = [-(-n // 2**level) for n in (10_000, 100_000, 100_000)]
        array = {"zarr_format": 2, "shape": shape, "chunks": [64] * 3, "dtype": "|u1", "order": "C"}
        (store / str(level)).mkdir(parents=True, exist_ok=True)
        (store / f"{level}/.zarray").write_text(
            json.dumps(array | {"fill_value": 0, "compressor": None})
        )
        (store / str(level) / ".".join(str(n // 128) for n in shape)).write_bytes(b"\xc8" * 64**3)
        scale = {"type": "scale", "scale": [2**level] * 3}
        datasets.append({"path": str(level), "coordinateTransformations": [scale]})
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    multiscale = {"version": "0.4", "axes": axes, "datasets": datasets}
    (store / ".zgroup").write_text(json.dumps({"zarr_format": 2}))
    (store / ".zattrs").write_text(json.dumps({"multiscales": [multiscale]}))
    return cold(ziggurat("render", store, *view, "-o", folder / "out.png"), 3)


def jobs() -> Iterator[Job]:
    yield Job("scale-256mib-in-64m", partial(whole, "nuclei", "64M"), target="under 112 MiB")
    yield Job("scale-2560mib-in-512m", partial(whole, "nuclei_x10", "512M"))
    yield Job("scale-8gib-in-512m", partial(whole, "nuclei_8gib", "512M"), target="3.2x 2560mib")
    close = ["--center", "x=256,y=256,z=256", "--pixel-size", 0.35, "--slab", 200]
    for kind, view in (("fit", OBLIQUE), ("close", OBLIQUE + close)):
        yield Job(f"scale-{kind}-1x", partial(still, "nuclei", view))
        yield Job(
            f"scale-{kind}-10x", partial(still, "nuclei_x10", view), target="as the view needs"
        )
    side = ["--azimuth", 90]
    views = {"slice": [], "side-slice": side, "side-mip": ["--mode", "mip", *side], "mip": OBLIQUE}
    for name, view in views.items():
        yield Job(f"scale-vast-{name}", partial(vast, view), target="under 1000 ms")
