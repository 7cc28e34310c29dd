"""The headline figures: warm frames of 512^3 volumes, and the time from start to PNG."""

from collections.abc import Iterator
from pathlib import Path

from ..contests import LEVEL_0, PEERS, fitted, frame_job, start_job
from ..datasets import dataset
from ..measure import Figure, Job, warm, with_package

FACING = {"azimuth": 0, "elevation": 0}
SCREEN = {"size": (1920, 1080), **FACING}


def jobs() -> Iterator[Job]:
    for mode, target in (("mip", "8x"), ("composite", "8x"), ("iso", "4x")):
        for name in ("nuclei", "dense"):
            yield frame_job(f"frame-{mode}-{name}", fitted(name, mode), PEERS[mode], target)
    yield Job("frame-labels", labels, target="no slower than frame-iso-nuclei")
    yield Job("frame-slice", slice_frame, target="under 8 ms")

    lean = "4x, in half the memory"
    yield start_job("start-slide", fitted("slide", "slice", **SCREEN), lean, ())
    yield start_job("start-native", fitted("slide", "slice", pixel_size=1, **SCREEN), lean, ())
    yield start_job("start-mip", fitted("nuclei", "mip", size=(1080, 1080)), lean)
    yield start_job("start-mip-z", fitted("nuclei", "mip", size=(1080, 1080), **FACING), "2x")


def labels(folder: Path) -> Figure:
    store, *view = fitted("nuclei", "iso")().arguments()
    camera = view[: view.index("--window")]
    return warm([f"{store}/labels/nuclei", *camera, *LEVEL_0], folder)


def slice_frame(folder: Path) -> Figure:
    """Drawing alone: in a movie, the encoder would share the cores."""
    return with_package("bench.warm_slices", dataset("slide"))
