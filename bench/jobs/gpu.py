"""The GPU: its kernels beside a hardware-texture ray caster, whole frames, and whole movies."""

import json
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from ..contests import LEVEL_0, fitted
from ..datasets import FOLDER, dataset
from ..measure import (
    CORES,
    ROOT,
    Figure,
    Job,
    Words,
    empty,
    once,
    output_of,
    reported,
    tool,
    ziggurat,
)

Side = Callable[[Path], Figure]
VIEWS, LAPS, TIMES = 8, 9, 40


def orbit(name: str, mode: str, device: str, frames: int, degrees: int) -> list[object]:
    view = [*fitted(name, mode)().arguments(), *LEVEL_0, "--device", device]
    return ziggurat("movie", *view, "--orbit", degrees, "--frames", frames)


def over_views(times: list[float]) -> float:
    """The mean of each view's median."""
    assert len(times) == VIEWS * LAPS
    return statistics.mean(statistics.median(times[view::VIEWS]) for view in range(VIEWS))


def kernel(name: str, mode: str) -> Side:
    def measure(folder: Path) -> Figure:
        command = [*orbit(name, mode, "gpu", VIEWS * LAPS, 360 * LAPS), "-o", folder / "%04d.jpg"]
        profiled = os.environ | {"ZIGGURAT_OPENCL_PROFILE": "1"}
        done = subprocess.run(list(map(str, command)), env=profiled, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return Figure(over_views([float(ms) for ms in re.findall(r"cast (\S+) ms", done.stderr)]))

    return measure


def baseline(name: str, mode: str) -> Side:
    def measure(folder: Path) -> Figure:
        program, source = tool("bench/bench_baseline"), ROOT / "bench" / "baseline.cl"
        return reported([program, dataset(name), mode, source, folder / "0000.pgm"])

    return measure


def frame(name: str, mode: str, device: str) -> Side:
    """A call of the C API, from the scene to the pixels in the caller's memory."""

    def measure(_: Path) -> Figure:
        view = fitted(name, mode)()
        turns = [{"azimuth": view.azimuth + 360 * turn / VIEWS} for turn in range(VIEWS)]
        settings = map(json.dumps, [view.options() | {"level": 0}, *turns])
        command = [tool("bench/bench_warm_frames"), view.store, device, VIEWS * LAPS, *settings]
        result = json.loads(output_of(command))
        return Figure(over_views(result["walls"]), note=result["stats"]["device"])

    return measure


def on_threads(mode: str, threads: int) -> Side:
    def measure(folder: Path) -> Figure:
        output = ["--threads", threads, "--stats", folder / "stats.json", "-o", folder / "%04d.jpg"]
        output_of([*orbit("nuclei", mode, "cpu", 2 * VIEWS, 720), *output])
        times = json.loads((folder / "stats.json").read_text())["frame_ms"]
        return Figure(statistics.mean(times[VIEWS:]))

    return measure


def movie(command: Callable[[str], Words], output: str, device: str) -> Side:
    def measure(folder: Path) -> Figure:
        once([*command(device), "-o", folder / output])  # fills the caches of files and programs
        return once([*command(device), "-o", empty(folder) / output])

    return measure


def turntable(device: str) -> Words:
    return orbit("nuclei", "mip", device, 720, 360)


def series() -> Path:
    """A bare array whose time points are all links to level 0 of `nuclei`."""
    level, path = dataset("nuclei") / "0", FOLDER / "nuclei_series.zarr"
    if not (path / ".zarray").exists():
        array = json.loads((level / ".zarray").read_text())
        array |= {"shape": [TIMES, *array["shape"]], "chunks": [1, *array["chunks"]]}
        for time in range(TIMES):
            shutil.copytree(level, path / str(time), copy_function=os.link, dirs_exist_ok=True)
        (path / ".zattrs").write_text(json.dumps({"_ARRAY_DIMENSIONS": list("tzyx")}))
        (path / ".zarray").write_text(json.dumps(array))
    return path


def time_series(device: str) -> Words:
    _, *view = fitted("nuclei", "mip")().arguments()
    return ziggurat("movie", series(), *view, *LEVEL_0, "--device", device, "--play", "t")


def jobs() -> Iterator[Job]:
    for name, target in (("nuclei", "1x"), ("dense", "0.67x")):
        for mode in ("mip", "composite"):
            peers = {"texture": baseline(name, mode)}
            yield Job(f"gpu-kernel-{mode}-{name}", kernel(name, mode), peers, target)
        for mode in ("mip", "composite", "iso"):
            peers = {"cpu": frame(name, mode, "cpu")}
            yield Job(f"gpu-frame-{mode}-{name}", frame(name, mode, "gpu"), peers, "under 1.5 ms")
    for title, command in (("orbit", turntable), ("series", time_series)):
        for kind, output in (("jpeg", "%04d.jpg"), ("png", "%04d.png"), ("video", "out.mp4")):
            peers = {"cpu": movie(command, output, "cpu")}
            yield Job(f"gpu-movie-{title}-{kind}", movie(command, output, "gpu"), peers)
    for mode in ("mip", "composite"):
        yield Job(f"threads-{mode}", on_threads(mode, CORES), {"one-thread": on_threads(mode, 1)})
