"""Plates as one mosaic."""

import os
import shutil

import numpy as np
import pytest
from ome_stores import counting, group, info, plate, refusal

from support import Level, block_pyramid, fails, pick, stats, values, write_image, write_labels
from support.arrays import edit_json
from support.server import LOOPBACK, Server


def boxes(store, **options):
    return {well["name"]: well["bounds"] for well in info(store, **options)["wells"]}


def middle(box):
    return {axis: (box["low"][axis] + box["high"][axis]) / 2 for axis in "xy"}


def corner_of(mosaic, field):
    """Where the mosaic holds the field, whole and unchanged. Its first value must be unique."""
    ((row, column),) = np.argwhere(mosaic == field[0, 0])
    assert np.array_equal(
        mosaic[row : row + field.shape[0], column : column + field.shape[1]], field
    )
    return np.array([row, column])


def write_plate(path, shapes, factors=(), **options):
    """`shapes` maps wells to the shape of each field. Returns each field's levels."""
    fields, start = {}, 1
    for well, listed in shapes.items():
        for number, shape in enumerate(listed):
            levels = block_pyramid(counting(shape, "float32", start), factors)
            fields[f"{well}/{number}"] = levels
            write_image(path / well / str(number), levels, **options)
            start += 10000
    plate(path, {well: range(len(listed)) for well, listed in shapes.items()})
    return fields


@pytest.mark.parametrize("chunks", [(16, 16), (128, 128)])
def test_every_field_is_whole_and_in_place_on_every_level(tmp_path, chunks):
    shapes = {
        "C/3": [(40, 70)] * 3,
        "B/2": [(40, 70)],
        "B/5": [(90, 33), (21, 21)],
        "B/3": [(40, 70)],
    }
    fields = write_plate(tmp_path, shapes, [(2, 2), (4, 4)], chunks=chunks)
    mosaics = [values(tmp_path, native=True, level=level)[0] for level in range(3)]
    corners = {}
    for name, levels in fields.items():
        found = [
            corner_of(mosaic, level.data) * 2**k
            for k, (mosaic, level) in enumerate(zip(mosaics, levels))
        ]
        assert np.array_equal(found, [found[0]] * 3)
        corners[name] = found[0]
    assert np.count_nonzero(mosaics[0]) == sum(levels[0].data.size for levels in fields.values())
    for well, box in boxes(tmp_path).items():
        first = corners[f"{well[0]}/{well[1]}/0"]
        assert first.tolist() == [box["low"]["y"] + 0.5, box["low"]["x"] + 0.5]
    assert corners["B/3/0"][1] == corners["C/3/0"][1] < corners["B/5/0"][1]
    assert corners["B/3/0"][0] == corners["B/5/0"][0] < corners["C/3/0"][0]


def test_levels_of_any_ratio_stay_in_place(tmp_path):
    ratio = (101 / 50, 77 / 38)
    coarse = [counting((50, 38), "float32", 1 + 10000 * i) for i in range(6)]
    for i, data in enumerate(coarse):
        write_image(
            tmp_path / f"A/{i + 1}/0", [Level(counting((101, 77), "float32")), Level(data, ratio)]
        )
    store = plate(tmp_path, {f"A/{i + 1}": "0" for i in range(6)})
    mosaic, scale = values(store, native=True, level=1)[0], info(store)["levels"][1]["ratio"]["x"]
    assert abs(scale - ratio[1]) * 38 < 0.2
    for data, box in zip(coarse, boxes(store).values()):
        assert corner_of(mosaic, data)[1] * scale == pytest.approx(box["low"]["x"] + 0.5)


def test_fields_may_differ_in_type_voxel_size_depth_and_levels(tmp_path):
    write_image(tmp_path / "A/1/0", block_pyramid(np.full((2, 8, 8), 7, "uint8"), [(2, 2)]))
    write_image(tmp_path / "A/2/0", np.full((3, 4, 4), 900, "uint16"), voxel=(2, 2))
    store = plate(tmp_path, {"A/1": "0", "A/2": "0"})
    for level, z, counts in ((0, 0, [64, 64]), (1, 0, [16, 16]), (0, 2, [0, 64])):
        mosaic = values(store, native=True, level=level, at={"z": z})
        assert [np.sum(mosaic == 7), np.sum(mosaic == 900)] == counts


def test_only_the_wells_in_view_are_opened_and_read(tmp_path):
    wells = [f"{row}/{column}" for row in "ABC" for column in range(1, 5)]
    fields = write_plate(tmp_path / "p", {"A/1": [(1200, 1200)]}, [(2, 2)], chunks=(1200, 1200))
    for well in wells[1:]:
        shutil.copytree(tmp_path / "p/A/1", tmp_path / "p" / well, copy_function=os.link)
    plate(tmp_path / "p", dict.fromkeys(wells, "0"))
    view = {
        "center": middle(boxes(tmp_path / "p")["B3"]),
        "pixel_size": 1,
        "size": (64, 64),
        "window": (0, 1),
    }
    assert stats(tmp_path / "p", **view)["chunks_read"] == 1
    with Server(tmp_path) as server:
        shown = values(f"{server.url}/p", env=LOOPBACK, **view)
    assert np.array_equal(shown[0], fields["A/1/0"][0].data[568:632, 568:632])
    asked = {request.key for request in server.requests}
    assert len({key[2:5] for key in asked} & set(wells)) == 4  # three show how to lay it out
    assert "p/B/3/0/1/.zarray" not in asked
    assert [request.key for request in server.chunk_requests()] == ["p/B/3/0/0/0.0"]


def test_a_remote_well_that_outgrows_the_sample_is_never_cropped(tmp_path):
    shapes = {f"A/{column}": [(8, 30 if column == 2 else 8)] for column in range(1, 8)}
    write_plate(tmp_path / "p", shapes)
    with Server(tmp_path) as server:
        assert "#survey" in fails(f"{server.url}/p", env=LOOPBACK)
        surveyed = values(f"{server.url}/p#survey", native=True, env=LOOPBACK)
    assert np.array_equal(surveyed, values(tmp_path / "p", native=True))


def test_labels_of_any_type_and_grid_lie_over_their_fields(tmp_path):
    write_plate(tmp_path, {well: [(16, 16)] for well in ("A/1", "A/2", "B/2")}, [(2, 2)])
    write_labels(
        tmp_path / "A/1/0", counting((8, 8), "int8"), name="cells", voxel=(2, 2), origin=(0.5, 0.5)
    )
    write_labels(tmp_path / "B/2/0", counting((16, 16), "uint32", 2**31), name="cells")
    found = {}
    for name, box in boxes(tmp_path).items():
        center = {"x": box["low"]["x"] + 5, "y": box["low"]["y"] + 1}
        view = {"size": (1, 1), "pixel_size": 0.1, "center": center}
        found[name] = int(pick(tmp_path, labels="cells", pixel=(0, 0), **view)["labels"]["cells"])
    assert (found["A1"], found["A2"]) == (3, 0)
    assert found["B2"] - 2**31 in (4, 5, 20, 21)


def test_acquisitions_are_side_by_side_unless_one_is_chosen(tmp_path):
    fields = write_plate(tmp_path, {"A/1": [(4, 4)] * 2})
    plate(tmp_path, {"A/1": "01"}, acquisitions=[{"id": 7}, {"id": 8}])
    group(
        tmp_path / "A/1",
        well={"images": [{"path": str(i), "acquisition": 7 + i} for i in range(2)]},
    )
    assert info(tmp_path)["notice"].endswith("7, 8")
    assert np.count_nonzero(values(tmp_path, native=True)) == 32
    assert np.count_nonzero(values(tmp_path / "A/1", native=True)) == 32
    assert np.array_equal(
        values(f"{tmp_path}#acquisition=8", native=True)[0], fields["A/1/1"][0].data
    )


def test_wells_are_placed_by_their_paths_when_nothing_else_says(tmp_path):
    write_plate(tmp_path, {key: [(4, 4)] for key in ("A/10", "A/9", "B/9")})
    expected = boxes(tmp_path)
    edit_json(
        tmp_path / ".zattrs", plate={"wells": [{"path": p} for p in ("B/9", "A/10", "A/9", "A/9")]}
    )
    assert boxes(tmp_path) == expected


def test_a_broken_well_fails_by_name_when_it_is_in_view(tmp_path):
    write_plate(tmp_path, {key: [(4, 4)] for key in ("A/1", "A/2")})
    shutil.rmtree(tmp_path / "A/1/0")
    assert '"A/1/0" is listed, but does not exist' in fails(tmp_path)
    shutil.rmtree(tmp_path / "A/2")
    assert "does not exist" in refusal(tmp_path)
