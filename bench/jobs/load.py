"""The brick loader, beside the decoding that it cannot avoid."""

from collections.abc import Callable
from pathlib import Path

from ..datasets import dataset
from ..measure import CORES, Figure, Job, median, reported, tool

BRICKS = ["nuclei", "nuclei_sharded", "planes", "big_chunks", "thin", "uint8", "float32"]


def timing(name: str, job: str, kind: str) -> Callable[[Path], Figure]:
    def measure(_: Path) -> Figure:
        command = [tool("bench/bench_load"), dataset(name), job, kind, CORES]
        return median([reported(command) for _ in range(5)])

    return measure


def jobs() -> list[Job]:
    def beside_decoding(title: str, name: str, job: str, kind: str) -> Job:
        return Job(title, timing(name, job, kind), {"decoding": timing(name, "decode", kind)})

    return [
        *(beside_decoding(f"load-{name}", name, "cold", "bricks") for name in BRICKS),
        beside_decoding("load-tiles", "slide", "cold", "tiles"),
        beside_decoding("load-averaged", "nuclei", "averaged", "bricks"),
        Job("load-warm", timing("nuclei", "warm", "bricks")),
        Job("load-sample", timing("nuclei", "sample", "bricks")),
    ]
