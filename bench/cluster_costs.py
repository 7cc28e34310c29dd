"""Prints what one frame costs each part of a Dask run: worker, storage, scheduler and client."""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import distributed

import ziggurat

from .datasets import dataset
from .measure import children_cpu_seconds

VIEW: dict[str, Any] = {"mode": "mip", "size": (1920, 1080), "level": 0, "device": "cpu"}
FRAMES, TASKS = 8, 200


def cpu_ms(work: Callable[[], object]) -> float:
    """Over all threads and children, so that it holds for any number of cores."""

    def seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_SELF)
        return usage.ru_utime + usage.ru_stime + children_cpu_seconds()

    start = seconds()
    work()
    return (seconds() - start) * 1e3


def main(folder: Path) -> None:
    scene = ziggurat.Scene(dataset("nuclei"), **VIEW)
    print(
        f"new volume: {cpu_ms(scene.render):.0f} CPU ms, {scene.stats()['bytes_read'] / 1e6:.0f} MB"
    )
    movie = ziggurat.Movie(scene, orbit=FRAMES * 1.5, frames=FRAMES, elevation=20)
    warm = cpu_ms(lambda: movie.write(folder / "%02d.jpg")) / FRAMES
    size = sum(file.stat().st_size for file in folder.glob("*.jpg")) / FRAMES
    print(f"warm frame as JPEG: {warm:.0f} CPU ms, {size / 1e6:.2f} MB")
    before = children_cpu_seconds()
    movie.write(folder / "a.mp4")
    print(f"MP4 encoding: {(children_cpu_seconds() - before) * 1e3 / FRAMES:.0f} CPU ms")
    with distributed.Client(
        processes=False, n_workers=1, dashboard_address="127.0.0.1:0"
    ) as client:
        start = time.process_time()
        client.gather([client.submit(abs, number) for number in range(TASKS)])
        print(
            f"scheduler and client: {(time.process_time() - start) * 1e3 / TASKS:.1f} CPU ms a task"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
