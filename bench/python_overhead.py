"""Prints what Python adds to a warm frame, or what importing the package adds to numpy."""

import json
import statistics
import subprocess
import sys
import time


def frame() -> float:
    """The whole call with a new option, less the time that the library reports for drawing."""
    import ziggurat

    scene = ziggurat.Scene("demo:organoid", mode="mip", size=(1024, 768), level=2, device="cpu")
    walls = []
    for turn in range(120):
        start = time.perf_counter()
        scene.render(azimuth=turn)
        walls.append((time.perf_counter() - start) * 1e3)
    drawing = scene.stats()["frame_ms"]
    return statistics.median(wall - ms for wall, ms in list(zip(walls, drawing))[20:])


def importing() -> float:
    code = "import numpy, time; t = time.time(); import ziggurat; print(time.time() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    return statistics.median(runs) * 1e3


if __name__ == "__main__":
    print(json.dumps({"ms": frame() if sys.argv[1] == "frame" else importing()}))
