"""Axes, levels, units, channels and label images, from what real writers emit."""

import numpy as np
import pytest
from ome_stores import axes, counting, group, info, multiscale, refusal, scale, translation, xyz

from support import Level, pick, render, run, values, write_array, write_image, write_labels
from support.arrays import edit_json
from support.server import LOOPBACK, Server


def roles(source):
    return [axis["role"] for axis in info(source)["axes"]]


def placement(source, level=1):
    entry = info(source)["levels"][level]
    return xyz(entry["ratio"]), xyz(entry["translation"])


@pytest.mark.parametrize("order", ["czyx", "cxyz", "zyxc", "yczx"])
def test_any_axis_order_gives_the_same_picture(tmp_path, order):
    data = counting((2, 3, 4, 5))
    stored = data.transpose(["czyx".index(name) for name in order])
    store = write_image(tmp_path / "a", stored, axes=order)
    assert np.array_equal(values(store, native=True, at={"z": 2}), data[:, 2])


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        (["t", "y", "x"], ["time", "y", "x"]),
        ([{"name": n} for n in ("X", "Y", "Channel")], ["x", "y", "channel"]),
        ([{"name": n} for n in ("angle", "y", "x")], ["other", "y", "x"]),
        (axes("kji"), ["z", "y", "x"]),
        ([{"name": n, "type": "space"} for n in "cyx"], ["channel", "y", "x"]),
        ([{"name": "a", "unit": "ms"}, *axes("ji")], ["time", "y", "x"]),
        ([{"type": "channel"}, {"type": "space"}, {"type": "space"}], ["channel", "y", "x"]),
        (None, ["z", "y", "x"]),
    ],
)
def test_axes_go_by_type_then_name_then_position(tmp_path, listed, expected):
    assert roles(multiscale(tmp_path, [(2, 3, 4)], axes=listed)) == expected


def test_the_last_axes_of_a_bare_array_are_space_unless_it_names_them(tmp_path):
    data = counting((2, 3, 4, 5, 6))
    store = write_array(tmp_path / "a", data)
    assert np.array_equal(values(store, native=True, at={"t": 1, "z": 2}), data[1, :, 2])
    (store / ".zattrs").write_text('{"_ARRAY_DIMENSIONS": ["x", "y", "time", "view", "c"]}')
    assert roles(store) == ["x", "y", "time", "other", "channel"]


def test_a_bare_row_is_one_pixel_high(tmp_path):
    assert values(write_array(tmp_path / "a", counting((4,))), native=True).tolist() == [
        [[1, 2, 3, 4]]
    ]


def test_arrays_with_more_axes_than_declared_are_matched_by_name(tmp_path):
    store = multiscale(tmp_path, [(1, 2, 3, 4, 5)], [[scale(1, 10, 20, 30)]], axes=axes("cxyz"))
    assert "4 axes" in refusal(store)
    (store / "0/.zattrs").write_text('{"_ARRAY_DIMENSIONS": ["c", "t", "z", "y", "x"]}')
    assert [axis["step"] for axis in info(store)["axes"]] == [None, 1, 30, 20, 10]


def test_the_transformation_of_the_multiscale_comes_after_those_of_its_datasets(tmp_path):
    levels = [[scale(2, 4), translation(10, 20)], [scale(4, 12), translation(11, 24)]]
    after = [scale(10, 100), translation(1, 2)]
    store = multiscale(
        tmp_path, [(8, 9), (4, 3)], levels, axes=axes("yx"), coordinateTransformations=after
    )
    assert info(store)["to_world"] == [[400, 0, 0, 2002], [0, 20, 0, 101], [0, 0, 1, 0]]
    assert placement(store) == ([3, 2, 1], [1, 0.5, 0])


def test_space_axes_are_brought_to_the_unit_of_x(tmp_path):
    mixed = axes("z", "mm") + axes("y", "nanometer") + axes("x", "\u00b5m")
    store = multiscale(
        tmp_path, [(2, 2, 2)], [[scale(0.002, 500, 0.5), translation(1, 0, 0)]], axes=mixed
    )
    assert info(store)["to_world"] == [[0.5, 0, 0, 0], [0, 0.5, 0, 0], [0, 0, 2, 1000]]


def test_scales_come_from_shapes_where_the_metadata_has_none(tmp_path):
    shapes = [(1, 1, 6, 275, 271), (1, 1, 6, 137, 135)]
    expected = ([271 / 135, 275 / 137, 1], [0, 0, 0])
    assert placement(multiscale(tmp_path / "old", shapes, version="0.1")) == expected
    repeated = multiscale(tmp_path / "same", shapes, [[scale(1, 1, 3, 2, 2)]] * 2)
    assert placement(repeated) == expected
    assert "shapes" in info(repeated)["notice"]


@pytest.mark.parametrize(
    ("sizes", "length", "ratio"),
    [
        ((0.108, 0.217), 25000, 2),  # rounded, and at odds with the shapes
        ((0.108, 0.217), 24885, 0.217 / 0.108),  # borne out by them
        ((float(np.float32(0.1)), float(np.float32(0.3))), 16666, 3),
        ((1, 1.5), 25000, 1.5),  # a cropped level
    ],
)
def test_scales_rounded_in_the_metadata_are_restored(tmp_path, sizes, length, ratio):
    transforms = [[scale(size, size)] for size in sizes]
    store = multiscale(tmp_path, [(50000, 50000), (length, length)], transforms, axes=axes("yx"))
    assert placement(store)[0] == [ratio, ratio, 1]


@pytest.mark.parametrize(
    "listed",
    [
        [scale(3, 2)],
        [scale(1, 1, 1, 1, 1, 3, 2)],
        [scale(0, 0, 3, 2)],
        [scale(None, None, "3", "2.0")],
        [scale(float("nan"), 1, 3, 2), {"type": "identity"}],
    ],
)
def test_odd_scales_with_a_plain_meaning_are_accepted(tmp_path, listed):
    names = "czyx" if len(listed[0]["scale"]) != 2 else "tcyx"
    store = multiscale(tmp_path, [(2, 1, 4, 4)], [listed], axes=axes(names))
    assert info(store)["to_world"] == [[2, 0, 0, 0], [0, 3, 0, 0], [0, 0, 1, 0]]


def test_doubling_every_number_does_not_move_channels(tmp_path):
    levels = [[scale(1, 1, 1)], [scale(2, 2, 2), translation(0.5, 0.5, 0.5)]]
    store = multiscale(tmp_path, [(3, 4, 4), (3, 2, 2)], levels, axes=axes("cyx"))
    assert np.array_equal(values(store, native=True, level=1), counting((3, 2, 2)))


def test_levels_that_are_empty_or_merge_channels_are_left_out(tmp_path):
    assert info(multiscale(tmp_path / "a", [(2, 2), (1, 1), (0, 0)]))["level_count"] == 2
    merged = info(multiscale(tmp_path / "b", [(2, 4, 4), (1, 2, 2)], axes=axes("cyx")))
    assert merged["level_count"] == 1
    assert "channels" in merged["notice"]


@pytest.mark.parametrize(
    ("shapes", "transforms", "words"),
    [
        (
            [(4, 4), (8, 8)],
            [[scale(2, 2)], [scale(1, 1)]],
            'level 1 is finer than level 0 on axis "y"',
        ),
        ([(8, 8), (2, 2), (2, 4)], None, 'level 2 is finer than level 1 on axis "x"'),
        (
            [(4, 4), (2, 2)],
            [[scale(1, 1)], [scale(2, -2)]],
            "level 1 is rotated, sheared or mirrored",
        ),
        (
            [(4, 4), (2, 2)],
            [[scale(1, 1)], [{"type": "affine", "affine": [[2, 0.1, 0], [-0.1, 2, 0]]}]],
            "level 1 is rotated",
        ),
        ([(4, 4), (2, 2, 2)], None, "has 3 axes, but level 0 has 2"),
        ([(4, 4)], [[scale(1, 0)]], 'scale of axis "x" is 0'),
        ([(4, 4)], [[scale(1, float("inf"))]], 'axis "x" is not a finite number'),
        ([(4, 4)], [[scale(1)]], '"scale" has 1 numbers for 2 axes'),
        ([(4, 4)], [[{"type": "displacements"}]], '"displacements" is not supported'),
        ([(4, 0)], None, "length 0"),
        ([(1, 1)] * 49, None, "the limit is 48"),
        ([(4, 4), (2, 2)], [[scale(1, 1)], [scale(1e30, 2)]], "the limits are"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_key_and_cause(tmp_path, shapes, transforms, words):
    message = refusal(multiscale(tmp_path, shapes, transforms, axes=axes("yx")))
    assert ".zattrs" in message
    assert words in message


def test_a_path_cannot_leave_the_store(tmp_path):
    write_array(tmp_path / "secret", counting((2, 2)))
    assert "../secret" in refusal(
        group(tmp_path / "a", multiscales=[{"datasets": [{"path": "../secret"}]}])
    )


def test_another_multiscale_is_chosen_by_name(tmp_path):
    write_array(tmp_path / "a/big", counting((4, 4)))
    write_array(tmp_path / "a/small", counting((2, 2)))
    entries = [{"name": name, "datasets": [{"path": name}]} for name in ("big", "small")]
    store = group(tmp_path / "a", multiscales=entries)
    assert "small" in info(store)["notice"]
    assert info(f"{store}#small")["shape"] == [2, 2]
    assert "small" in refusal(f"{store}#tiny")
    assert info(store.rename(tmp_path / "run#small"))["shape"] == [4, 4]


@pytest.mark.parametrize(
    ("dtype", "window", "kept"),
    [
        ("uint16", (100, 1500), True),
        ("uint16", (1500, 100), True),
        ("uint8", (0, 255), True),
        ("float32", (0, 1), True),
        ("uint16", (0, 65535), True),  # until the pixels are seen
        ("uint8", (0, 65535), False),
        ("uint8", (300, 400), False),
        ("uint16", (7, 7), False),
        ("float32", (-3.4e38, 3.4e38), False),
        ("float32", (0, float("nan")), False),
    ],
)
def test_useless_windows_are_left_to_the_automatic_choice(tmp_path, dtype, window, kept):
    omero = {"channels": [{"window": {"start": window[0], "end": window[1]}}]}
    channel = info(write_image(tmp_path, counting((4, 4), dtype), omero=omero))["channels"][0]
    assert channel.get("window") == (list(window) if kept else None)


def test_every_field_of_a_channel_is_optional(tmp_path):
    listed = [{"label": 405, "color": "#00ff80"}, {"color": "000000", "active": False}, None, {}]
    channels = info(
        write_image(tmp_path, counting((3, 2, 2)), axes="cyx", omero={"channels": listed})
    )["channels"]
    assert channels == [
        {"index": 0, "name": "405", "active": True, "color": "#00FF80"},
        {"index": 1, "name": "", "active": False},
        {"index": 2, "name": "", "active": True},
    ]


def test_interleaved_bytes_are_a_colour_photograph(tmp_path):
    data = counting((4, 5, 3), "uint8", start=100)
    assert np.array_equal(render(write_image(tmp_path / "a", data, axes="yxc"), native=True), data)


def label_at(store, x, y, **options):
    found = pick(
        store,
        labels="cells",
        size=(1, 1),
        pixel=(0, 0),
        pixel_size=0.01,
        center={"x": x, "y": y} | options.pop("center", {}),
        **options,
    )
    return int(found["labels"]["cells"])


@pytest.mark.parametrize(
    "options",
    [
        {"voxel": (2, 3)},
        {"voxel": (2000, 3000), "unit": "nanometer"},
        {"voxel": (1, 1), "unit": None},
    ],
)
def test_labels_lie_over_their_image_in_any_unit_or_none(tmp_path, options):
    store = write_image(tmp_path, counting((4, 5)), voxel=(2, 3))
    write_labels(store, counting((4, 5), "int8"), name="cells", **options)
    assert label_at(store, x=9, y=4) == 14


def test_coarser_labels_with_no_transformations_span_their_image(tmp_path):
    store = multiscale(tmp_path, [(8, 8)])
    multiscale(group(store / "labels", labels=["cells"]) / "cells", [(2, 2)])
    assert [label_at(store, x, 0) for x in (-0.4, 3.4, 3.6, 7.4)] == [1, 1, 2, 2]


def test_one_plane_of_labels_applies_to_every_plane(tmp_path):
    store = write_image(tmp_path, counting((9, 4, 5)), voxel=(2, 2, 2))
    write_labels(store, counting((1, 4, 5)), name="cells", voxel=(2, 2, 2))
    assert [label_at(store, 2, 0, center={"z": z}) for z in (0, 16)] == [2, 2]


def test_a_group_under_labels_is_a_label_image_without_saying_so(tmp_path):
    write_image(tmp_path / "a/labels/cells", counting((4, 4)))
    assert info(tmp_path / "a/labels/cells")["kind"] == "image"  # under a plain folder
    group(tmp_path / "a/labels")
    assert info(tmp_path / "a/labels/cells")["kind"] == "label image"
    assert info(tmp_path / "a/labels/cells/0")["kind"] == "label image"
    write_image(tmp_path / "a", counting((4, 4)))
    assert [labels["name"] for labels in info(tmp_path / "a")["labels"]] == ["cells"]


def test_colour_tables_keep_wide_ids_and_the_last_duplicate(tmp_path):
    ids = [5, 2**53 + 1, 2**64 - 1]
    store = write_labels(tmp_path / "a", np.array([ids], "uint64"))
    table = [(5, [1, 2, 3, 255]), (ids[2], [0, 0, 255]), (ids[1], [0.0, 1.0, 0.0, 1.0])]
    table += [(ids[1] - 1, [9, 9, 9, 255]), (5, [255, 0, 0, 255]), (6, "red")]
    colors = [{"label-value": value, "rgba": rgba} for value, rgba in table]
    edit_json(store / ".zattrs", **{"image-label": {"colors": colors}})
    picture = render(store, native=True, label_opacity=1, label_outline=0)
    assert np.array_equal(picture[0], 255 * np.eye(3))


def test_a_table_of_one_grey_is_passed_over(tmp_path):
    grey = dict.fromkeys(range(1, 17), (128, 128, 128, 128))
    assert info(write_labels(tmp_path, counting((4, 4)), colors=grey))["color_count"] == 0


def test_broken_labels_do_not_keep_the_image_from_opening(tmp_path):
    store = write_image(tmp_path, counting((4, 4)))
    write_labels(store, counting((4, 4), "float32"), name="cells")
    assert "float32" in info(store)["labels"][0]["error"]
    (store / "labels/.zattrs").write_text("{")
    assert "labels/.zattrs" in run("info", store).stderr


@pytest.mark.parametrize(("labels", "round_trips"), [(False, 2), (True, 3)])
def test_metadata_takes_few_round_trips(tmp_path, labels, round_trips):
    levels = [Level(counting((32 >> k, 32 >> k)), (2**k, 2**k)) for k in range(5)]
    write_image(tmp_path / "a", levels)
    if labels:
        write_labels(tmp_path / "a", levels, name="cells")
    with Server(tmp_path, latency=0.25, in_waves=True) as server:
        info(f"{server.url}/a", env=LOOPBACK)
    assert server.waves <= round_trips
