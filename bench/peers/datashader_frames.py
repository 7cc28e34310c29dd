"""Warm 1920x1080 frames of points in datashader: counted on every core, then shaded.

Usage: python -m bench.peers.datashader_frames POINTS.npy X Y PIXEL_SIZE...
"""

import json
import os
import sys
import time

import dask.dataframe
import datashader
import numpy as np
import pandas


def main(path: str, x: str, y: str, *pixel_sizes: str) -> None:
    points = np.load(path)
    whole = pandas.DataFrame({"x": points[:, 1], "y": points[:, 0]})
    split = dask.dataframe.from_pandas(whole, npartitions=len(os.sched_getaffinity(0))).persist()
    figures = {}
    for size in pixel_sizes:
        spans = [
            (float(middle) - float(size) * half, float(middle) + float(size) * half)
            for middle, half in ((x, 960), (y, 540))
        ]
        canvas = datashader.Canvas(1920, 1080, *spans)
        times = []
        for table in (whole, split) * 3:  # the best of either way counts
            start = time.perf_counter()
            datashader.tf.shade(canvas.points(table, "x", "y"), how="log")
            times.append(1e3 * (time.perf_counter() - start))
        figures[size] = {"ms": min(times)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
