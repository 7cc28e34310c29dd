"""The automatic choices, and how layers are brought into one world and one time."""

import numpy as np
import pytest
from scenes import middle, resolved, shown

from support import Level, fails, pick, render, run, values, write_array, write_image, write_labels


@pytest.fixture(scope="module")
def block(tmp_path_factory):
    path = tmp_path_factory.mktemp("stores") / "block.zarr"
    return write_image(path, np.ones((10, 20, 40), "u1"), voxel=(3, 1, 1), origin=(7, -50, 900))


@pytest.mark.parametrize("mode", ["slice", "mip"])
@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"plane": "xz"},
        {"plane": "yz"},
        {"azimuth": 35, "elevation": -25, "roll": 10},
        {"azimuth": 120, "elevation": 40, "fov": 60},
    ],
)
def test_the_fit_fills_the_picture_and_cuts_nothing(block, mode, camera):
    size = resolved(block, mode=mode, size=(120, 80), **camera)["pixel_size"]
    wide = dict(camera)
    if "fov" in camera:  # the same eye, with twice the room
        wide["fov"] = 2 * np.degrees(np.arctan(2 * np.tan(np.radians(camera["fov"] / 2))))
    picture = values(block, mode=mode, size=(240, 160), pixel_size=size, level=0, **wide)
    rows, columns = np.nonzero(np.isfinite(picture[0]))
    reach = max(np.abs(columns - 119.5).max() / 60, np.abs(rows - 79.5).max() / 40)
    assert 0.93 < reach <= 1


def test_the_centre_is_the_middle_unless_given(block):
    assert resolved(block)["center"] == {"x": 919.5, "y": -40.5, "z": 20.5}
    assert resolved(block, center="y=3", at="z=2")["center"] == {"x": 919.5, "y": 3, "z": 13}


def test_planes_keep_the_stored_directions(tmp_path):
    data = np.arange(5**3, dtype="u1").reshape(5, 5, 5)
    store = write_image(tmp_path / "cube.zarr", data)
    assert np.array_equal(values(store, plane="xz", at="y=1", size=(5, 5))[0], data[:, 1])
    assert np.array_equal(values(store, plane="yz", at="x=1", size=(5, 5))[0], data[:, :, 1].T)


@pytest.mark.parametrize("voxel", [(2, 0.5, 0.5), (2, 0.7, 0.3), (-2, -1, 1)])
def test_native_gives_the_stored_plane(tmp_path, voxel):
    random = np.random.default_rng(0)
    fine, coarse = random.integers(0, 999, (5, 19, 31)), random.integers(0, 999, (2, 7, 16))
    levels = [Level(fine.astype("u2")), Level(coarse.astype("u2"), (2, 3, 2), (0.5, 1, 0.5))]
    store = write_image(tmp_path / "a.zarr", levels, voxel=voxel, origin=(1, 2, 3))
    assert np.array_equal(values(store, native=True, at="z=3", azimuth=40)[0], fine[3])
    assert np.array_equal(values(store, native=True, level=1, at="z=4")[0], coarse[1])
    world = pick(store, native=True, at="z=3", pixel=(5, 7))["world"]
    assert [world[a] for a in "zyx"] == pytest.approx(
        (1, 2, 3) + np.multiply(voxel, (3, 7, 5)), abs=1e-4
    )


def test_the_stores_channels_are_the_default(series):
    assert [(c["channel"], c["color"], c["window"]) for c in shown(resolved(series))] == [
        (0, "#0000ff", [0, 400]),
        (1, "#00ff00", [50, 450]),
    ]


def test_automatic_styles_do_not_depend_on_the_view(tmp_path):
    data = np.random.default_rng(1).integers(100, 900, (2, 2, 8, 32, 32)).astype("u2")
    data[0, 0, 0, 0, 0] = 60000
    store = write_image(tmp_path / "a.zarr", data)
    channels = shown(resolved(store))
    assert [c["color"] for c in channels] == ["green", "magenta"]
    assert 800 < channels[0]["window"][1] < 1200
    assert shown(resolved(store, at="t=1,z=0", azimuth=50, pixel_size=0.1)) == channels
    (alone,) = shown(resolved(store, channel=1, mode="iso"))
    assert (alone["color"], alone["window"]) == ("grey", channels[1]["window"])
    assert alone["window"][0] < alone["threshold"] < alone["window"][1]
    curve = shown(resolved(store, mode="composite", window=(0, 1000)))[0]["opacity"]
    assert curve[0][1] == 0 and curve[-1][0] <= 1000 and 0 < curve[-1][1] <= 1


def test_a_stored_window_that_shows_nothing_is_replaced(tmp_path):
    omero = {"channels": [{"window": {"start": 0, "end": 65535}}]}
    data = np.arange(400, dtype="u2").reshape(20, 20)
    assert render(write_image(tmp_path / "dim.zarr", data, omero=omero)).max() > 200
    bright = write_image(tmp_path / "bright.zarr", data * 100, omero=omero)
    assert shown(resolved(bright))[0]["window"] == [0, 65535]


def test_time_picks_the_nearest_frame(series, tmp_path):
    def frame(**options):
        return middle(series, channel=0, **options)["values"][0] // 1000

    assert [frame(time=t) for t in (-5, 14, 16, 60, 1e9)] == [0, 0, 1, 2, 3]
    (tmp_path / "times.txt").write_text("0\n1\n10\n400000\n")
    uneven = [frame(time=t, timestamps=tmp_path / "times.txt") for t in (0.6, 5.4, 5.6, 200006)]
    assert uneven == [1, 1, 2, 3]


def test_own_labels_follow_their_image(series, tmp_path):
    (tmp_path / "times.txt").write_text("0\n1\n10\n400\n")
    moved = {"voxel_size": "x=2", "affine": "1,0,0,500,0,1,0,0,0,0,1,0", "labels": "cells"}
    moved |= {"timestamps": tmp_path / "times.txt", "time": 9}
    assert middle(series, center="x=530", **moved)["labels"] == {"cells": "3"}
    assert middle(series, center="x=532", **moved)["labels"] == {"cells": str(2**64 - 1)}


def test_other_labels_are_converted_to_the_images_unit_and_time(series, tmp_path):
    ids = np.zeros((2, 4, 12, 16), "i2")
    ids[0, ..., 8:], ids[1, ..., 8:] = -7, 8
    other = write_labels(
        tmp_path / "other.zarr", ids, axes="tzyx", voxel=(90, 4000, 1000, 1000), unit="nanometer"
    )
    found = [middle(series, labels=other, center="x=7.6", at=f"t={t}") for t in range(4)]
    assert [each["labels"]["other"] for each in found] == ["-7", "-7", "8", "8"]
    assert middle(series, labels=other, center="x=7.4")["labels"] == {"other": "0"}


def test_a_bare_array_of_the_images_shape_lies_on_it(series, tmp_path):
    mask = write_array(tmp_path / "mask", np.indices((8, 24, 32))[2].astype("u1"))
    assert middle(series, labels=mask, at="x=20")["labels"] == {"mask": "20"}
    floats = write_array(tmp_path / "floats", np.zeros((8, 24, 32)))
    assert "integers" in fails(series, labels=floats)


def test_a_label_image_as_source_is_drawn_as_labels(series):
    scene = resolved(series / "labels/cells")
    assert (scene["layers"][0]["kind"], scene["layers"][0]["label_opacity"]) == ("labels", 1)
    assert middle(series / "labels/cells", at="t=1,x=3")["labels"] == {"cells": "2"}


def test_placement_moves_coarse_levels(tmp_path):
    x = np.indices((16, 16), "f4")[1]
    store = write_image(tmp_path / "a.zarr", [Level(x), Level(x[::4, ::4], (4, 4), (1, 1))])
    for placement, shift in (("metadata", 1), ("strided", 0), ("averaged", 1.5)):
        found = middle(store, level=1, center="x=6", placement=placement)["values"]
        assert found == pytest.approx([6 - shift], abs=1e-3)


def test_a_flat_source_ignores_z(tmp_path):
    store = write_image(tmp_path / "a.zarr", np.full((4, 4), 9, "u1"))
    assert middle(store, at="z=40")["values"] == middle(store, center="z=-3")["values"] == [9]
    assert "no time axis" in run("pick", store, pixel=(0, 0), time=3, status=2).stderr
