"""Inputs that nothing was tuned to: other types, channel counts, chunks, shapes and real stores."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..contests import LEVEL_0, PEERS, Setup, fitted, frame_job, start_job
from ..datasets import RECIPES, real
from ..measure import Job, Words
from ..view import View

QUICK = {"size": (512, 512), "turns": 4}
FACING = {"azimuth": 0, "elevation": 0}
VOLUMES = ["tiny", "small", "small_dense", "uint8", "float32", "thin", "anisotropic"]
CHANNELS = ["2_channels", "4_channels", "8_channels"]
LAYOUTS = ["tiny", "planes", "big_chunks", "nuclei_sharded", "float32", "4_channels"]

# The archive, the store in it, a pixel size that fits it into 512 pixels, and a window.
REAL = {
    "blastocyst": ("idr0062-blastocyst-v01", "6001240.zarr", 0.78, (0, 1500)),
    "mitosis": ("bioformats2raw-mitotic-plate-v04", "*.zarr/0", 0.045, (0, 255)),
}


def real_view(name: str, mode: str) -> View:
    archive, store, pixel_size, window = REAL[name]
    path = next(Path(real(archive)).glob(store))
    return View(str(path), mode, pixel_size, (512, 512), turns=4, window=window)


def three_modes(
    name: str, setup: Setup, channels: int = 1, options: Words = LEVEL_0
) -> Iterator[Job]:
    """OSPRay draws one channel only."""
    for mode, peers in PEERS.items():
        able = [peer for peer in peers if channels == 1 or peer != "ospray"]
        view = partial(lambda wanted: replace(setup(), mode=wanted), mode)
        yield frame_job(f"sweep-{name}-{mode}", view, able, options=options)


def jobs() -> Iterator[Job]:
    for name in VOLUMES + CHANNELS:
        yield from three_modes(name, fitted(name, "", **QUICK), RECIPES[name].channels)
    for name in REAL if "ZIGGURAT_CORPUS" in os.environ else ():
        yield from three_modes(name, partial(real_view, name, ""), 1 + (name == "blastocyst"))
        yield start_job(f"sweep-start-{name}", partial(real_view, name, "mip"))

    small = fitted("small", "", **QUICK)
    yield from three_modes("perspective", fitted("small", "", fov=40, **QUICK))
    yield from three_modes("zoomed", fitted("small", "", pixel_size=0.12, **QUICK))
    yield from three_modes("facing", fitted("small", "", **QUICK, **FACING))
    yield from three_modes("blended", small, options=["--lod-pixel-size", 1.7])
    yield from three_modes(
        "blended_perspective",
        fitted("small", "", fov=40, **QUICK),
        options=["--lod-pixel-size", 1.7],
    )
    for variant in ("avx2", "portable"):
        yield from three_modes(variant, small, options=[*LEVEL_0, "--device", f"cpu:{variant}"])

    # No peer draws these, so compare them with sweep-small.
    extras: dict[str, tuple[str, Words]] = {
        "attenuated": ("attenuated-mip", []),
        "minip": ("minip", []),
        "mean": ("mean", []),
        "oblique_slice": ("slice", []),
        "shaded": ("composite", ["--shading"]),
        "nearest": ("mip", ["--interpolation", "nearest"]),
        "labels_mip": ("mip", ["--labels", "nuclei"]),
        "labels_composite": ("composite", ["--labels", "nuclei"]),
        "labels_smooth": ("iso", ["--labels", "nuclei", "--label-surface", "smooth"]),
        "labels_slice": ("slice", ["--labels", "nuclei", "--label-outline", 1]),
    }
    for name, (mode, options) in extras.items():
        yield frame_job(
            f"sweep-{name}", fitted("small", mode, **QUICK), [], "", [*LEVEL_0, *options]
        )

    for name in LAYOUTS:
        yield start_job(f"sweep-start-{name}-mip", fitted(name, "mip", **QUICK))
        yield start_job(f"sweep-start-{name}-mip_z", fitted(name, "mip", **QUICK, **FACING))
