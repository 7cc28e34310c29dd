"""Jobs, and the ways to time one side of a job."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("ZIGGURAT", ROOT / "build" / "ziggurat")).resolve()
CORES = len(os.sched_getaffinity(0))

Words = Sequence[object]


@dataclass
class Figure:
    ms: float
    cpu_ms: float | None = None  # summed over threads
    mib: float | None = None  # peak resident memory
    note: str = ""


@dataclass
class Job:
    """Each side is given an empty folder for what it writes, and prepares before it times."""

    name: str
    ours: Callable[[Path], Figure]
    peers: dict[str, Callable[[Path], Figure]] = field(default_factory=dict)
    target: str = ""  # printed beside the result, such as "8x" or "under 8 ms"


def output_of(command: Words) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def tool(target: str) -> Path:
    """A helper program in the build folder, built if need be."""
    if (PROGRAM.parent / "build.ninja").exists():
        output_of(["ninja", "-C", PROGRAM.parent, target])
    return PROGRAM.parent / target


def ziggurat(*arguments: object) -> list[object]:
    """A drawing command, on $ZIGGURAT_DEVICE (cpu) unless it names a device."""
    device = ["--device", os.environ.get("ZIGGURAT_DEVICE", "cpu")]
    return [PROGRAM, *arguments, *(() if "--device" in arguments else device)]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def once(command: Words) -> Figure:
    """From start to exit."""
    # A child of this process would start with Python's own peak memory, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as report:
        start, cpu_start = time.perf_counter(), children_cpu_seconds()
        output_of(["/usr/bin/time", "--format=%M", "--output", report.name, *command])
        seconds, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu_start
        return Figure(seconds * 1e3, cpu * 1e3, int(report.read()) / 1024)


def median(figures: Sequence[Figure]) -> Figure:
    middle = statistics.median_low(figure.ms for figure in figures)
    return next(figure for figure in figures if figure.ms == middle)


def cold(command: Words, runs: int = 5) -> Figure:
    """From start to exit: the median of `runs`, after one that fills the system's file cache."""
    once(command)
    return median([once(command) for _ in range(runs)])


def empty(folder: Path) -> Path:
    """A movie would keep the frames that it finds there."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def warm(arguments: Words, folder: Path, turns: int = 8, laps: int = 4) -> Figure:
    """One movie frame with its data loaded, JPEG file included: what further orbits add to one."""

    def orbit(count: int) -> Figure:
        motion = ["--orbit", 360 * count, "--frames", turns * count]
        empty(folder)
        return once(ziggurat("movie", *arguments, *motion, "-o", folder / "%04d.jpg"))

    first = min(orbit(1), orbit(1), key=lambda figure: figure.ms)
    whole, frames = orbit(1 + laps), turns * laps
    assert whole.cpu_ms and first.cpu_ms
    return Figure((whole.ms - first.ms) / frames, (whole.cpu_ms - first.cpu_ms) / frames, whole.mib)


def reported(command: Words) -> Figure:
    """For a program that times itself, and prints a Figure's fields as JSON on its last line."""
    return Figure(**json.loads(output_of(command).splitlines()[-1]))


def with_package(module: str, argument: str | Path) -> Figure:
    """The same for a Python module, which can import the package that was built."""
    path = f"PYTHONPATH={PROGRAM.parent / 'python'}"
    return reported(["env", path, sys.executable, "-m", module, argument])
