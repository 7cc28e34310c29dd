"""Decoding: all of level 0 from the system's file cache into one new array in memory."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..datasets import dataset
from ..environments import peer
from ..measure import CORES, PROGRAM, Figure, Job, output_of, reported

STORES = {
    "blosc": "nuclei",
    "blosc-dense": "dense",
    "sharded-zstd": "nuclei_sharded",
    "planes": "planes",
    "big-chunks": "big_chunks",
    "float32": "float32",
    "tiny": "tiny",
}


def ours(store: str, folder: Path) -> Figure:
    reader = PROGRAM.parent / "tests/tools/read_array"
    times = json.loads(output_of([reader, dataset(store), 0, "-t", CORES, "-r", 5]))["ms"]
    return Figure(statistics.median(times))


def tensorstore(store: str, folder: Path) -> Figure:
    return reported(peer("vtk", "decode", dataset(store)))


def jobs() -> Iterator[Job]:
    for name, store in STORES.items():
        peers = {"tensorstore": partial(tensorstore, store)}
        yield Job(f"decode-{name}", partial(ours, store), {**peers}, "1x")
