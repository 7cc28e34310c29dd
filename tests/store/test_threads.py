"""Each command on several threads and a tight budget: work for ThreadSanitizer (`make races`)."""

import json

import numpy as np
import pytest

from support import block_pyramid, frames, run, write_image, write_labels
from support.arrays import noise

pytestmark = pytest.mark.threaded


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    pixels = noise((2, 70, 100, 100))
    write_image(folder / "image", block_pyramid(pixels, [(2, 2, 2)]), chunks=(1, 8, 50, 50))
    write_labels(folder / "image", pixels[0] // 117, name="cells")
    points = np.random.default_rng(0).uniform(0, 70, (20000, 3))
    np.savetxt(folder / "points.csv", points, "%.2f", ",", header="x,y,z", comments="")
    return [folder / "image", "--labels", "cells", "--marks", folder / "points.csv"]


@pytest.mark.parametrize("mode", ["slice", "mip", "composite"])
def test_threads_and_budget_leave_a_movie_as_it_is(scene, mode):
    view = {"mode": mode, "size": (80, 64), "elevation": 20, "count": 3, "orbit": 90}
    crowded = frames(*scene, threads=4, memory="8M", **view)
    assert np.array_equal(crowded, frames(*scene, threads=1, **view))


def test_the_instruments_do_not_depend_on_threads(tmp_path, scene):
    reports = []
    for threads in (1, 4):
        out = tmp_path / str(threads)
        zoom = {"zoom_to": 0.8, "frames": 4, "size": (64, 64), "device": "cpu"}
        run("zoomtest", scene[0], "-o", out, threads=threads, status=None, **zoom)
        checked = run("check", scene[0], "--json", threads=threads, status=None).stdout
        reports.append((json.loads((out / "report.json").read_text())["tone"], json.loads(checked)))
    assert reports[0] == reports[1]
