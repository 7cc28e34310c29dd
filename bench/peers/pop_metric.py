"""The pop metric in numpy and scipy: the tests' reference, and the benchmark's peer.

Usage: pop_metric.py RATIO FRAME...
"""

import json
import math
import sys
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, sparse

MARGIN = 6


def area_filter(size: int, shrink: float) -> tuple[slice, sparse.csr_matrix]:
    """The farther frame's pixels that the nearer one covers, and each one's share of its pixels."""
    first = math.ceil(size * (1 - shrink) / 2 - 1e-9)
    edges = (np.arange(first, size - first + 1) - size / 2) / shrink + size / 2
    covered = np.clip(edges[:, None] - np.arange(size), 0, 1)
    weights = np.diff(covered, axis=0) * shrink
    return slice(first, size - first), sparse.csr_matrix(weights, dtype=np.float32)


def measure(frames: Iterable[NDArray[np.uint8]], ratio: float) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {"tone": [], "struct": [], "grain": []}
    inner = (slice(MARGIN, -MARGIN),) * 2
    before, filters = None, None
    for frame in frames:
        level = frame @ np.array([0.2126, 0.7152, 0.0722], np.float32)
        scores["grain"].append(float(abs(level - ndimage.gaussian_filter(level, 1.5)).mean()))
        filters = filters or [area_filter(size, min(ratio, 1 / ratio)) for size in level.shape]
        (rows, down), (columns, across) = filters
        if before is not None:
            nearer, farther = (before, level) if ratio > 1 else (level, before)
            shrunk, part = (across @ (down @ nearer).T).T, farther[rows, columns]
            blurred = ndimage.gaussian_filter(shrunk, 2) - ndimage.gaussian_filter(part, 2)
            scores["tone"].append(abs(float((shrunk - part)[inner].mean(dtype=np.float64))))
            scores["struct"].append(float(abs(blurred[inner]).mean()))
        before = level
    return scores


if __name__ == "__main__":
    pictures = (np.asarray(Image.open(path).convert("RGB")) for path in sys.argv[2:])
    print(json.dumps(measure(pictures, float(sys.argv[1]))))
