"""The zoom analysis beside numpy, and what a long movie and a video add to a frame."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..datasets import dataset
from ..measure import Figure, Job, once, output_of, ziggurat

FRAMES = 96
RATIO = 0.01 ** (1 / (FRAMES - 1))


def jobs() -> Iterator[Job]:
    yield Job("zoomtest-images", analyse, {"numpy": analyse_with_numpy}, "4x")
    for ending in ("jpg", "png", "mp4"):
        yield Job(f"movie-zoom-{ending}", partial(zoom, ending))
    for first in (50, 5000):
        yield Job(f"movie-frame-{first}", partial(from_frame, first), target="alike at any number")


def write_zoom(output: Path) -> list[object]:
    view = ["--size", "1920x1080", "--pixel-size", 8, "--zoom-to", 0.08, "--frames", FRAMES]
    return ziggurat("movie", dataset("slide"), *view, "-o", output)


def zoom(ending: str, folder: Path) -> Figure:
    return once(write_zoom(folder / ("zoom.mp4" if ending == "mp4" else f"%04d.{ending}")))


def analyse(folder: Path) -> Figure:
    """With both floors, the contact sheets and the report, which the peer leaves out."""
    output_of(write_zoom(folder / "%04d.png"))
    return once(
        ziggurat("zoomtest", "--images", folder / "%04d.png", "--ratio", RATIO, "-o", folder)
    )


def analyse_with_numpy(folder: Path) -> Figure:
    output_of(write_zoom(folder / "%04d.png"))
    script = [sys.executable, "-m", "bench.peers.pop_metric"]
    return once([*script, RATIO, *sorted(folder.glob("*.png"))])


def from_frame(first: int, folder: Path) -> Figure:
    """Ten frames of an orbit that comes round every 50."""
    view = ["--mode", "mip", "--size", "512x512", "--orbit", 360 * 120, "--frames", 6000]
    output = ["--range", f"{first}:{first + 10}", "-o", folder / "%04d.jpg"]
    return once(ziggurat("movie", dataset("nuclei"), *view, *output))
