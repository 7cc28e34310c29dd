"""Reading a store with tensorstore, and timing frames."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorstore
from numpy.typing import NDArray
from PIL import Image

from ..view import View

Array = NDArray[Any]


class Pyramid:
    def __init__(self, store: str) -> None:
        self.path = Path(store)
        self.version_3 = (self.path / "zarr.json").exists()
        if self.version_3:
            attributes = json.loads((self.path / "zarr.json").read_text())["attributes"]["ome"]
        else:
            attributes = json.loads((self.path / ".zattrs").read_text())
        self.datasets = attributes["multiscales"][0]["datasets"]
        transforms = self.datasets[0].get("coordinateTransformations", [{"scale": [1, 1, 1]}])
        self.voxel = np.array(transforms[0]["scale"][::-1][:3], float)  # x, y, z

    def level(self, number: int) -> Any:
        place = f"file://{self.path / self.datasets[number]['path']}"
        driver = "zarr3" if self.version_3 else "zarr"
        return tensorstore.open({"driver": driver, "kvstore": place}).result()


def as_channels(data: Array) -> Array:
    """Any volume as c, z, y, x."""
    return data.reshape(-1, *data.shape[-3:])


def save(pixels: Array, folder: str) -> None:
    Image.fromarray(pixels).save(Path(folder, "out.png"), compress_level=1)


def time_turns(draw: Callable[[int], Array], view: View, folder: str) -> None:
    """Prints the mean time of a frame, after one to warm up. No encoding is counted."""
    save(draw(0), folder)
    start, cpu_start = time.perf_counter(), time.process_time()
    for turn in range(view.turns):
        draw(turn)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    print(json.dumps({"ms": seconds * 1e3 / view.turns, "cpu_ms": cpu * 1e3 / view.turns}))
