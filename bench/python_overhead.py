"""Prints what Python adds to a warm frame, or what importing the package adds to numpy."""

import json
import statistics
import subprocess
import sys
import time
from typing import Any

from .measure import output_of, tool

SOURCE = "demo:organoid"
VIEW: dict[str, Any] = {"mode": "mip", "size": (1024, 768), "level": 2}
FRAMES, WARM_UP = 80, 10


def around_drawing(walls: list[float], stats: dict[str, Any]) -> float:
    """Drawing is the same on both sides, and its own noise would hide the difference."""
    pairs = list(zip(walls, stats["frame_ms"]))[WARM_UP:]
    return statistics.median(wall - drawing for wall, drawing in pairs)


def frame() -> float:
    import ziggurat

    scene = ziggurat.Scene(SOURCE, device="cpu", **VIEW)
    walls = []
    for turn in range(FRAMES):
        start = time.perf_counter()
        scene.render(azimuth=turn)
        walls.append((time.perf_counter() - start) * 1e3)
    changes = [json.dumps({"azimuth": turn, "pixel-size": "auto"}) for turn in range(FRAMES)]
    program = tool("bench/bench_warm_frames")
    through_c = json.loads(output_of([program, SOURCE, "cpu", FRAMES, json.dumps(VIEW), *changes]))
    return around_drawing(walls, scene.stats()) - around_drawing(**through_c)


def importing() -> float:
    code = "import numpy, time; t = time.time(); import ziggurat; print(time.time() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    return statistics.median(runs) * 1e3


if __name__ == "__main__":
    print(json.dumps({"ms": frame() if sys.argv[1] == "frame" else importing()}))
