"""The two kinds of job that have peers: a warm frame, and from start to PNG."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .datasets import RECIPES, dataset
from .environments import environment, peer
from .measure import Figure, Job, Words, cold, reported, warm, ziggurat
from .view import View

Setup = Callable[[], View]
LEVEL_0 = ("--level", 0)
PEERS = {
    "mip": ["vtk-opengl"],
    "composite": ["vtk-opengl", "vtk-fixed-point", "ospray"],
    "iso": ["ospray"],
}


def fitted(name: str, mode: str, **changes: Any) -> Setup:
    """A view of a generated store whose box just fills the picture's height."""
    recipe = RECIPES[name]
    extent = [n * edge for n, edge in zip(recipe.shape[::-1], recipe.voxel[::-1])]
    first = View("", mode, **{"pixel_size": 0, **changes})
    height = math.fsum(abs(part) * length for part, length in zip(first.axes(0)[1], extent))
    settings = {"pixel_size": round(height / first.size[1], 4), "window": recipe.window, **changes}
    return lambda: View(str(dataset(name)), mode, **settings)


def peer_frame(name: str, setup: Setup) -> Callable[[Path], Figure]:
    def measure(folder: Path) -> Figure:
        if name == "ospray":
            script, variant = "ospray_frames", str(environment(name) / "lib" / "libospray.so")
        else:
            script, variant = "vtk_frames", name.removeprefix("vtk-")
        return reported(peer("vtk", script, setup().to_json(), folder, variant))

    return measure


def frame_job(
    name: str, setup: Setup, peers: list[str], target: str = "", options: Words = LEVEL_0
) -> Job:
    def ours(folder: Path) -> Figure:
        view = setup()
        return warm([*view.arguments(), *options], folder, view.turns, view.turns // 2)

    return Job(name, ours, {other: peer_frame(other, setup) for other in peers}, target)


def start_job(name: str, setup: Setup, target: str = "", options: Words = LEVEL_0) -> Job:
    def ours(folder: Path) -> Figure:
        return cold(ziggurat("render", *setup().arguments(), *options, "-o", folder / "out.png"))

    def script(folder: Path) -> Figure:
        return cold(peer("vtk", "script", setup().to_json(), folder), 3)

    return Job(name, ours, {"tensorstore-script": script}, target)
