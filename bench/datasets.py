"""The benchmark stores, written on first use under $ZIGGURAT_BENCH_DATA.

Usage: python -m bench.datasets NAME...   Writes them now, and prints where they are.
"""

import json
import os
import shutil
import sys
import tarfile
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from .measure import ROOT
from .specimens import Array, Shape, dense, nuclei, slide

FOLDER = Path(os.environ.get("ZIGGURAT_BENCH_DATA", ROOT / ".cache/bench")).resolve()
COLORS = ["FF0000", "00FF00", "0000FF", "FFFF00", "FF00FF", "00FFFF", "FF8000", "8000FF"]
GAINS = {"uint16": 1, "uint8": 1 / 17, "float32": 1 / 4000}


@dataclass(frozen=True)
class Recipe:
    """Tuples are (z,) y, x."""

    specimen: str
    shape: Shape = (512, 512, 512)
    voxel: tuple[float, ...] = (1, 1, 1)
    chunk: Shape = (64, 64, 64)
    dtype: str = "uint16"
    channels: int = 1
    levels: int = 4
    seed: int = 1
    sharded: bool = False  # OME-Zarr 0.5 with zstd, in place of 0.4 with blosc
    labels: bool = False
    copies: Shape = (1, 1, 1)  # side by side; their chunks are hard links

    @property
    def window(self) -> tuple[float, float]:
        return 100 * GAINS[self.dtype], 4000 * GAINS[self.dtype]


SMALL = Recipe("nuclei", (256, 256, 256), seed=2)
RECIPES = {
    "nuclei": Recipe("nuclei", labels=True),
    "dense": Recipe("dense"),
    "slide": Recipe("slide", (16384, 16384), (1, 1), (512, 512), channels=3, levels=6),
    "nuclei_sharded": Recipe("nuclei", sharded=True),
    "nuclei_x10": Recipe("nuclei", copies=(1, 2, 5)),
    "nuclei_8gib": Recipe("nuclei", copies=(2, 4, 4)),
    "small": replace(SMALL, labels=True),
    "small_dense": replace(SMALL, specimen="dense"),
    "tiny": replace(SMALL, shape=(64, 96, 128), levels=1),
    "uint8": replace(SMALL, dtype="uint8", seed=3),
    "float32": replace(SMALL, dtype="float32", seed=4),
    "2_channels": replace(SMALL, channels=2),
    "4_channels": replace(SMALL, channels=4),
    "8_channels": replace(SMALL, channels=8),
    "planes": Recipe("nuclei", (128, 1024, 1024), chunk=(1, 1024, 1024), seed=5),
    "big_chunks": Recipe("nuclei", (250, 750, 750), chunk=(125, 250, 250), seed=6),
    "thin": Recipe("dense", (8, 2048, 2048), chunk=(8, 256, 256), seed=7),
    "anisotropic": Recipe("nuclei", (80, 640, 640), (8, 1, 1), (16, 128, 128), seed=8),
}


def halved(data: Array, axes: int, is_labels: bool) -> Array:
    """Block means along the last `axes`; labels keep every other voxel."""
    if is_labels:
        return data[(slice(None, None, 2),) * axes]
    sums = data
    for axis in range(data.ndim - axes, data.ndim):
        even, odd = ((*[slice(None)] * axis, part) for part in (np.s_[:-1:2], np.s_[1::2]))
        sums = np.add(sums[even], sums[odd], dtype=np.float32)
    return (sums / 2**axes + (data.dtype.kind != "f") / 2).astype(data.dtype)


def write_array(path: Path, data: Array, recipe: Recipe) -> None:
    import tensorstore

    chunk = [1] * (data.ndim - len(recipe.chunk)) + list(recipe.chunk)
    spec: dict[str, Any] = {"kvstore": f"file://{path}", "context": {"file_io_sync": False}}
    if recipe.sharded:
        codecs = [{"name": "zstd", "configuration": {"level": 3}}]
        spec |= {"driver": "zarr3", "schema": {"codec": {"driver": "zarr3", "codecs": codecs}}}
    else:
        blosc = {"id": "blosc", "cname": "zstd", "clevel": 3, "shuffle": 1}
        metadata = {"compressor": blosc, "dimension_separator": "/", "fill_value": 0}
        metadata["dtype"] = data.dtype.str
        spec |= {"driver": "zarr", "metadata": metadata}
    shard = [n * 4 if recipe.sharded and n > 1 else n for n in chunk]
    layout = tensorstore.ChunkLayout(read_chunk_shape=chunk, write_chunk_shape=shard)
    opening = tensorstore.open(
        spec, create=True, shape=data.shape, dtype=data.dtype, chunk_layout=layout
    )
    opening.result().write(data).result()
    if max(recipe.copies) > 1:
        link_copies(path, recipe.copies)


def link_copies(path: Path, copies: Shape) -> None:
    metadata = json.loads((path / ".zarray").read_text())
    grid = np.array(metadata["shape"]) // metadata["chunks"]
    for index, copy in product(np.ndindex(*grid), list(np.ndindex(*copies))[1:]):
        link = path.joinpath(*map(str, index + grid * copy))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(path.joinpath(*map(str, index)))
    metadata["shape"] = np.multiply(metadata["shape"], copies).tolist()
    (path / ".zarray").write_text(json.dumps(metadata))


def write_group(path: Path, attributes: dict[str, Any], recipe: Recipe) -> None:
    files: dict[str, Any] = {".zgroup": {"zarr_format": 2}, ".zattrs": attributes}
    if recipe.sharded:
        ome = {"ome": {"version": "0.5", **attributes}}
        files = {"zarr.json": {"zarr_format": 3, "node_type": "group", "attributes": ome}}
    for name, content in files.items():
        (path / name).write_text(json.dumps(content))


def write_pyramid(path: Path, data: Array, recipe: Recipe, is_labels: bool = False) -> None:
    space = len(recipe.shape)
    axes = [{"name": "c", "type": "channel"}] * (data.ndim - space)
    datasets = []
    for level in range(recipe.levels):
        data = halved(data, space, is_labels) if level else data
        write_array(path / str(level), data, recipe)
        shift = 0 if is_labels else (2**level - 1) / 2
        transforms = [
            {"type": "scale", "scale": [1] * len(axes) + [v * 2**level for v in recipe.voxel]},
            {
                "type": "translation",
                "translation": [0] * len(axes) + [v * shift for v in recipe.voxel],
            },
        ]
        datasets.append({"path": str(level), "coordinateTransformations": transforms})
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"[-space:]]
    version = {} if recipe.sharded else {"version": "0.4"}
    colors = COLORS[: recipe.channels] if recipe.channels > 1 else ["FFFFFF"]
    window = dict(zip(("start", "end", "min", "max"), recipe.window * 2))
    omero = {"channels": [{"color": c, "active": True, "window": window} for c in colors]}
    role = {"image-label": version} if is_labels else {"omero": omero}
    multiscale = {**version, "axes": axes, "datasets": datasets}
    write_group(path, {"multiscales": [multiscale], **role}, recipe)


def write_store(path: Path, recipe: Recipe) -> None:
    random = np.random.default_rng(recipe.seed)
    data = np.empty((recipe.channels, *recipe.shape), recipe.dtype)
    for number, channel in enumerate(data):
        if recipe.specimen == "nuclei":
            counts, ids = nuclei(random, recipe.shape)
        elif recipe.specimen == "dense":
            counts = dense(random, recipe.shape)
        else:
            counts = slide(random, recipe.shape, number)
        gain = GAINS[recipe.dtype]
        channel[...] = counts if gain == 1 else np.minimum(counts * np.float32(gain), 255)
    write_pyramid(path, data if recipe.channels > 1 else data[0], recipe)
    if recipe.labels:
        write_pyramid(path / "labels" / "nuclei", ids, recipe, is_labels=True)
        write_group(path / "labels", {"labels": ["nuclei"]}, recipe)


def dataset(name: str) -> Path:
    path, unfinished = FOLDER / f"{name}.ome.zarr", FOLDER / f"{name}.part"
    if not path.exists():
        print(f"Writing {path}", file=sys.stderr)
        shutil.rmtree(unfinished, ignore_errors=True)
        write_store(unfinished, RECIPES[name])
        unfinished.rename(path)
    return path


def real(name: str) -> Path:
    """The folder that NAME.tar.gz in $ZIGGURAT_CORPUS unpacks to."""
    if not (FOLDER / name).exists():
        if "ZIGGURAT_CORPUS" not in os.environ:
            raise RuntimeError("ZIGGURAT_CORPUS does not name a folder of test data")
        with tarfile.open(Path(os.environ["ZIGGURAT_CORPUS"], f"{name}.tar.gz")) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(FOLDER)
    return FOLDER / name


if __name__ == "__main__":
    for wanted in sys.argv[1:]:
        print(dataset(wanted))
