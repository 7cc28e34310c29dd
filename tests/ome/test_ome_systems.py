"""OME-Zarr 0.6: the affine family, coordinate systems and scenes."""

import json

import numpy as np
import pytest
from ome_stores import axes, counting, group, image_06, info, link, refusal, scale, translation

from support import block_pyramid, pick, values, write_array, write_image

IDENTITY = {"type": "identity"}
SHEAR = {"type": "affine", "affine": [[1, 2, 3], [4, 5, 6]]}


def plane_map(report):
    """As (y, x) rows of (y, x, offset), which is how the metadata has it."""
    return np.array(report["to_world"])[[1, 0]][:, [1, 0, 3]].tolist()


def part(transform, start, end):
    return {"transformation": transform, "inputAxes": start, "outputAxes": end}


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (SHEAR, SHEAR["affine"]),
        ({"type": "affine", "affine": [1, 2, 3, 4, 5, 6]}, SHEAR["affine"]),
        ({"type": "affine", "affine": [*SHEAR["affine"], [0, 0, 1]]}, SHEAR["affine"]),
        ({"type": "affine", "path": "matrix"}, SHEAR["affine"]),
        ({"type": "bijection", "forward": SHEAR, "inverse": IDENTITY}, SHEAR["affine"]),
        ({"type": "rotation", "rotation": [[0, -1], [1, 0]]}, [[0, -1, 0], [1, 0, 0]]),
        ({"type": "mapAxis", "mapAxis": [1, 0]}, [[0, 1, 0], [1, 0, 0]]),
        ({"type": "inverseOf", "transformation": scale(2, 4)}, [[0.5, 0, 0], [0, 0.25, 0]]),
        (
            {"type": "sequence", "transformations": [translation(1, 2), scale(3, 4)]},
            [[3, 0, 3], [0, 4, 8]],
        ),
        (
            {
                "type": "byDimension",
                "transformations": [part(scale(2), [1], [0]), part(translation(7), ["y"], ["x"])],
            },
            [[0, 2, 0], [1, 0, 7]],
        ),
    ],
)
def test_each_transformation_leads_to_the_chosen_system(tmp_path, transform, expected):
    store = image_06(tmp_path, (4, 4), IDENTITY, [link(transform, "own", "stage")], stage="yx")
    write_array(store / "matrix", np.array(SHEAR["affine"], "float32"))
    assert plane_map(info(f"{store}#stage")) == expected


def test_the_intrinsic_system_is_the_default_and_the_others_are_named(tmp_path):
    store = image_06(tmp_path, (4, 4), scale(2, 3), [link(SHEAR, "own", "stage")], stage="yx")
    assert plane_map(info(store)) == [[2, 0, 0], [0, 3, 0]]
    assert "stage" in info(store)["notice"]


def test_a_route_takes_transformations_in_either_direction(tmp_path):
    links = [link(scale(2, 4), "middle", "own"), link(translation(1, 2), "middle", "far")]
    store = image_06(tmp_path, (4, 4), scale(8, 8), links, far="yx", middle="yx", apart="yx")
    assert plane_map(info(f"{store}#far")) == [[4, 0, 1], [0, 2, 2]]
    assert 'no transformation leads to the coordinate system "apart"' in refusal(f"{store}#apart")


@pytest.mark.parametrize(
    ("transform", "words"),
    [
        ({"type": "displacements", "path": "field"}, '"displacements" is not supported'),
        ({"type": "affine", "affine": [[1, 1, 0], [2, 2, 0]]}, "no inverse"),
        ({"type": "affine", "affine": [[1, 0], [0, 1]]}, "rows of 3 numbers"),
        ({"type": "mapAxis", "mapAxis": [0, 0]}, "twice"),
        ({"type": "byDimension", "transformations": [part(scale(2), [0], [2])]}, "does not exist"),
    ],
)
def test_a_bad_transformation_matters_only_on_the_route(tmp_path, transform, words):
    store = image_06(tmp_path, (4, 4), IDENTITY, [link(transform, "own", "stage")], stage="yx")
    assert info(store)["shape"] == [4, 4]
    assert words in refusal(f"{store}#stage")


def test_a_dataset_that_maps_axes_is_drawn_in_their_new_order(tmp_path):
    store = image_06(tmp_path / "a", (2, 3, 4), {"type": "mapAxis", "mapAxis": [1, 2, 0]})
    expected = counting((2, 3, 4)).transpose(1, 2, 0)
    assert np.array_equal(values(store, native=True, at={"z": 1})[0], expected[1])


def test_a_plane_can_be_put_into_a_volume(tmp_path):
    lift = [{"type": "projectAxis", "createdOutputs": [1]}, translation(0, 5, 0)]
    upright = link({"type": "sequence", "transformations": lift}, "own", "room")
    store = image_06(tmp_path, (4, 4), scale(2, 3), [upright], room="zyx")
    assert info(f"{store}#room")["to_world"] == [[3, 0, 0, 0], [0, 0, -2, 5], [0, 2, 0, 0]]


def test_labels_follow_their_link_and_their_image(tmp_path):
    links = [
        link(translation(0, 1), ("labels/cells", "own"), "own"),
        link(scale(10, 10), "own", "big"),
    ]
    store = image_06(tmp_path, (4, 4), scale(1, 1), links, big="yx")
    image_06(group(store / "labels", labels=["cells"]) / "cells", (4, 4), scale(1, 1))
    for source, x in ((store, 3), (f"{store}#big", 30)):
        view = {"size": (1, 1), "pixel_size": 0.01, "center": {"x": x, "y": 0}}
        found = pick(source, labels="cells", pixel=(0, 0), **view)
        assert (found["values"], found["labels"]) == ([4], {"cells": "3"})


def scene(path, links, *systems):
    described = [{"name": name, "axes": axes("yx")} for name in systems]
    return group(
        path, ome={"scene": {"coordinateTransformations": links, "coordinateSystems": described}}
    )


def test_a_scene_places_each_image_in_its_first_system(tmp_path):
    image_06(tmp_path / "left", (4, 4), scale(1, 1))
    image_06(
        tmp_path / "right", (4, 4), scale(1, 1), [link(scale(2, 2), "own", "twice")], twice="yx"
    )
    links = [
        link(translation(0, 10), ("left", "own"), "world"),
        link(translation(0, -20), ("left", "own"), ("right", "twice")),
    ]
    report = info(scene(tmp_path, links, "world"))
    assert plane_map(report) == [[1, 0, 0], [0, 1, 10]]
    assert plane_map(report["others"][0]) == [[2, 0, 0], [0, 2, 30]]
    assert plane_map(info(f"{tmp_path}#right/own")) == [[0.5, 0, 0], [0, 0.5, -10]]
    row = values(tmp_path, size=(2, 1), pixel_size=20, level=0, center={"x": 22, "y": 0})[:, 0]
    assert np.allclose(row, [[3, np.nan], [np.nan, 2]], atol=0.001, equal_nan=True)


def test_an_image_that_needs_a_warp_is_left_out_by_name(tmp_path):
    for name in ("moving", "atlas"):
        image_06(tmp_path / name, (4, 4), scale(1, 1))
    report = info(
        scene(tmp_path, [link({"type": "displacements"}, ("moving", "own"), ("atlas", "own"))])
    )
    assert (report["name"], report.get("others")) == ("atlas", None)
    assert "moving" in report["notice"]
    assert "displacements" in report["notice"]


def test_a_scene_with_a_missing_image_is_refused(tmp_path):
    assert '"gone" does not exist' in refusal(
        scene(tmp_path, [link(IDENTITY, ("gone", "own"), "w")], "w")
    )


@pytest.mark.parametrize("level", [0, 1])
def test_many_tiles_are_fused_where_the_scene_puts_them(tmp_path, level):
    """Each holds its part of one ramp, and a wrong value along its edge that an overlap hides."""
    links = []
    for row, column in np.ndindex(4, 5):
        origin = (10.25 * row, 13.5 * column)
        y, x = np.indices((20, 24)) + np.reshape(origin, (2, 1, 1))
        data = (100 * y + x).astype("float32")
        data[:, -1] = -1e6 if column < 4 else data[:, -1]
        store = write_image(tmp_path / f"{row}_{column}", block_pyramid(data, [(2, 2)]))
        entry = json.loads((store / ".zattrs").read_text())["multiscales"][0]
        entry["coordinateSystems"] = [{"name": "own", "axes": entry.pop("axes")}]
        group(store, multiscales=[entry])
        links.append(link(translation(*origin), (store.name, "own"), "world"))
    fused = values(scene(tmp_path, links, "world"), native=True, level=level)[0]
    y, x = np.indices(fused.shape) * 2**level + (2**level - 1) / 2
    assert fused.shape == [(51, 78), (26, 39)][level]
    assert abs(fused - (100 * y + x))[:-2, :-2].max() < 0.01
    image_06(tmp_path / "0_1", (2, 4, 4), scale(1, 1, 1), names="cyx")
    links[1] = link({"type": "projectAxis", "droppedInputs": [0]}, ("0_1", "own"), "world")
    assert '"0_1" differs from "0_0"' in refusal(scene(tmp_path, links, "world"))


def test_labels_whose_place_overflows_are_refused(tmp_path):
    far = link(translation(1e308, 0), ("labels/cells", "own"), "own")
    store = image_06(tmp_path, (4, 4), scale(1e-9, 1), [far, link(SHEAR, "own", "big")], big="yx")
    image_06(group(store / "labels", labels=["cells"]) / "cells", (4, 4), scale(1, 1))
    assert "overflows" in info(f"{store}#big")["labels"][0]["error"]
