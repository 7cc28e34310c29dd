"""A pick reports what was drawn at its pixel."""

import numpy as np
import pytest
from reference import Rays, Specimen, slice_positions
from specimens import ALIGNMENT, COLORS, EXACT_LABELS, OBLIQUE, PALETTE, confetti

from support import Level, pick, render, run, values

PIXELS = [(24, 20), (15, 25), (33, 14)]


def world_of(found):
    return np.array([found["world"][name] for name in "xyz"])


@pytest.mark.parametrize("angles", [{}, OBLIQUE])
def test_a_slice_gives_position_and_values(anisotropic, angles):
    camera = anisotropic.camera(zoom=2, **angles)
    p, _ = slice_positions(anisotropic, camera)
    for column, row in PIXELS:
        found = pick(anisotropic.path, level=0, pixel=(column, row), **camera.options)
        np.testing.assert_allclose(world_of(found)[:2], camera.points()[row, column, :2], atol=1e-4)
        assert abs(world_of(found)[2] - camera.points()[row, column, 2]) <= 0.75
        np.testing.assert_allclose(found["values"], anisotropic.sample(p[row, column]), atol=0.05)


@pytest.mark.parametrize("mode", ["slice", "mip", "minip", "mean"])
@pytest.mark.parametrize("fov", [0, 40])
def test_values_are_those_drawn_at_whichever_level(grainy, mode, fov):
    view = {"mode": mode, "window": (0, 300), **grainy.camera(zoom=1.7, fov=fov, **OBLIQUE).options}
    drawn = values(grainy.path, **view)
    for column, row in PIXELS:
        found = pick(grainy.path, pixel=(column, row), **view)
        np.testing.assert_allclose(found["values"], drawn[:, row, column], rtol=1e-6)


def test_a_mip_gives_the_place_of_the_maximum(smooth):
    camera = smooth.camera(zoom=2, **OBLIQUE)
    for pixel in PIXELS:
        found = pick(smooth.path, mode="mip", channel=1, level=0, pixel=pixel, **camera.options)
        assert found["values"] == pytest.approx([smooth.sample(world_of(found))[1]], abs=0.1)


@pytest.mark.parametrize(
    "mode, angles",
    [("slice", {}), ("slice", OBLIQUE), ("mip", OBLIQUE), ("iso", {"fov": 50, **OBLIQUE})],
)
@pytest.mark.parametrize("choice", [{"level": 0}, {"level": 2}, {"lod_bias": 7}])
def test_a_pick_beside_an_edge_gives_the_drawn_label(folder, mode, angles, choice):
    path = folder / f"edges-{mode}.zarr"
    cells = confetti(ALIGNMENT["offset-striding"], 0.6 if mode == "slice" else 0.03)
    if not path.exists():
        cells.write(path, labels=True, colors=COLORS)
    view = {"mode": mode, **choice, **EXACT_LABELS, **cells.camera(zoom=7, **angles).options}
    drawn = render(path, **view)
    edges = np.argwhere((drawn[:, 1:] != drawn[:, :-1]).any(axis=-1))
    for row, left in edges[np.linspace(0, len(edges) - 1, 4).astype(int)]:
        for column in (left, left + 1):
            (found,) = pick(path, pixel=(column, row), **view)["labels"].values()
            assert (PALETTE[int(found)] == drawn[row, column]).all()


def test_a_3d_label_gives_the_point_on_its_face(tmp_path):
    ids = np.zeros((40, 40, 40), np.uint8)
    ids[5:35, 5:35, 5:35] = 3
    cube = Specimen([Level(ids)], (2, 1, 1)).write(tmp_path / "a.zarr", labels=True)
    camera = cube.camera(zoom=2, **OBLIQUE)
    rays = Rays(cube, camera)
    _, depth = rays.first_label()
    for column, row in PIXELS:
        found = pick(cube.path, mode="mip", pixel=(column, row), **camera.options)
        np.testing.assert_allclose(world_of(found), rays.world(depth)[row, column], atol=0.01)


def test_outside_the_data_there_is_no_value_and_no_label(grainy):
    found = pick(grainy.path, labels="cells", pixel=(0, 0), **grainy.camera(zoom=0.3).options)
    assert found["labels"] == {"cells": "0"} and found["marks"] == []
    assert all(value is None for value in found["values"])


def test_a_pixel_outside_the_picture_is_wrong_usage(grainy):
    assert "pixel" in run("pick", grainy.path, size=(10, 10), pixel=(10, 0), status=2).stderr
