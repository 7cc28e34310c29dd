"""Points in 200 Gaussian clusters: warm frames at each zoom, indexing, and reading CSV."""

import json
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from ..datasets import FOLDER
from ..environments import peer
from ..measure import Figure, Job, once, output_of, tool

MILLION = 1_000_000
CLUSTERS = np.random.default_rng(1).uniform((0.05, 0.05, 0.005), (0.95, 0.95, 0.05), (200, 3))
Y, X = CLUSTERS[0, :2] + 0.01  # the zoom closes in on the side of a cluster
SIZES = {zoom: f"{1 / 1080 / zoom:.6g}" for zoom in (1, 2, 4, 8, 16, 32, 64, 256, 4096)}


def points(millions: int) -> Path:
    path = FOLDER / f"points-{millions}m.npy"
    if not path.exists():
        random, rows = np.random.default_rng(millions), np.empty((millions, MILLION, 2), "f4")
        for part in rows:
            cluster = CLUSTERS[random.integers(len(CLUSTERS), size=MILLION)]
            part[:] = cluster[:, :2] + cluster[:, 2:] * random.standard_normal((MILLION, 2))
        FOLDER.mkdir(parents=True, exist_ok=True)
        np.save(path, rows.reshape(-1, 2))
    return path


def transcripts() -> Path:
    """Two million rows, as Xenium writes them."""
    path = FOLDER / "transcripts.csv"
    if not path.exists():
        random = np.random.default_rng(2)
        places = (np.load(points(10))[: 2 * MILLION] * 7000).tolist()
        genes, cells = (random.integers(n, size=len(places)).tolist() for n in (500, 100_000))
        header = "transcript_id,cell_id,overlaps_nucleus,feature_name,"
        header += "x_location,y_location,z_location,qv\n"
        rows = (
            f'{2**48 + row},"c{cell:07x}-1",{row % 2},"GENE{gene}",'
            f"{x:.8g},{y:.8g},{x % 30:.8g},{y % 40:.8g}\n"
            for row, ((y, x), gene, cell) in enumerate(zip(places, genes, cells))
        )
        path.write_text(header + "".join(rows))
    return path


@cache
def sweep(millions: int, ours: bool) -> dict[str, Figure]:
    """One process times every zoom, so that the points are read once."""
    if ours:
        command = [tool("bench/bench_marks"), points(millions), f"center=x={X},y={Y}"]
    else:
        command = peer("ds", "datashader_frames", points(millions), X, Y)
    figures = json.loads(output_of([*command, *SIZES.values()]))
    return {name: Figure(**figure) for name, figure in figures.items()}


def frame(millions: int, ours: bool, zoom: int, _: Path) -> Figure:
    return sweep(millions, ours)[SIZES[zoom]]


def opening(path: Path) -> Figure:
    """Reading and indexing, without a frame."""
    figure = once([tool("bench/bench_marks"), path])
    figure.note = f"{path.stat().st_size / figure.ms / 1e3:.0f} MB/s"
    return figure


def jobs() -> Iterator[Job]:
    for zoom in SIZES:
        peers = {"datashader": partial(frame, 10, False, zoom)}
        yield Job(f"marks-10m-zoom-{zoom}", partial(frame, 10, True, zoom), {**peers}, "10x")
    for zoom in SIZES:
        target = "1.5x the time of 10 million at most"
        yield Job(f"marks-100m-zoom-{zoom}", partial(frame, 100, True, zoom), target=target)
    yield Job("marks-index-10m", lambda _: opening(points(10)), target="under 2 s")
    yield Job("marks-index-100m", lambda _: opening(points(100)), target="under 20 s")
    yield Job("marks-csv", lambda _: opening(transcripts()), target="150 MB/s")
