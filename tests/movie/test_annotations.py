"""What is written over a picture."""

import numpy as np
import pytest

from support import render, run, write_image
from support.stores import write_json

DARK = {"size": (400, 300), "window": (0, 255)}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return write_image(
        tmp_path_factory.mktemp("notes") / "a.zarr", np.zeros((3, 1, 1, 8, 8), np.uint8)
    )


@pytest.mark.parametrize(("pixel_size", "length"), [(1, 100), (0.8, 50), (0.003, 0.2), (25, 2000)])
def test_the_scale_bar_has_its_true_length(store, pixel_size, length):
    white = (render(store, pixel_size=pixel_size, scale_bar=True, **DARK) == 255).all(axis=2)
    assert abs(white.sum(axis=1).max() - length / pixel_size) <= 0.5
    assert not white[:250].any()


def test_the_timestamp_follows_the_time(store):
    first, second = (render(store, at={"t": t}, timestamp=True, **DARK) for t in (0, 1))
    assert (first != second).any()
    assert not first[30:].any()


def test_a_timestamp_without_time_is_pointed_out(tmp_path):
    flat = write_image(tmp_path / "a.zarr", np.zeros((8, 8), np.uint8))
    assert "no time axis" in run("render", flat, "-o", tmp_path / "a.png", timestamp=True).stderr


def test_annotations_fit_any_picture(store):
    assert render(store, size=(1, 1), scale_bar=True, timestamp=True).shape == (1, 1, 3)


@pytest.fixture
def plate(tmp_path):
    wells = [{"path": f"A/{k + 1}", "rowIndex": 0, "columnIndex": k} for k in range(2)]
    layout = {"rows": [{"name": "A"}], "columns": [{"name": "1"}, {"name": "2"}], "wells": wells}
    groups = {"": {"plate": layout | {"version": "0.4"}}}
    for well in wells:
        write_image(tmp_path / well["path"] / "0", np.zeros((64, 64), np.uint8))
        groups[well["path"]] = {"well": {"images": [{"path": "0"}], "version": "0.4"}}
    for path, attributes in groups.items():
        write_json(tmp_path / path / ".zgroup", {"zarr_format": 2})
        write_json(tmp_path / path / ".zattrs", attributes)
    return tmp_path


def test_captions_keep_the_pan_test(plate):
    before, after = (
        render(plate, pixel_size=0.7, center={"x": 50.3 + 0.7 * x, "y": 31 + 0.7 * y}, **DARK)
        for x, y in [(0, 0), (135, 7)]
    )
    assert after[:, :3].any(), "a name is cut by the edge"
    assert np.array_equal(before[7:, 135:], after[:-7, :-135])


def test_captions_fade_in_as_their_wells_grow(plate):
    peaks = [render(plate, pixel_size=size, **DARK).max() for size in (6, 3, 2.4, 1)]
    assert peaks[0] == 0 < peaks[1] < peaks[2] < peaks[3]
    assert not render(plate, captions="off", **DARK).any()
    assert not render(plate, native=True, window=(0, 255)).any()


def test_the_legend_shows_the_colours_of_the_marks(tmp_path):
    table = tmp_path / "spots.csv"
    table.write_text("x,y,gene\n0,0,ACTB\n0,9,ACTB\n0,20," + "long é " * 12)
    view = {"size": (400, 300), "mark_color_by": "gene", "mark_radius": "5px", "pixel_size": 0.2}
    plain, picture = render(table, **view), render(table, mark_legend=True, **view)
    assert np.array_equal(picture[:, :230], plain[:, :230])
    colors = {tuple(color) for color in picture[:, 230:].reshape(-1, 3)}
    assert {tuple(plain[100, 200]), tuple(plain[200, 200])} <= colors - {(0, 0, 0)}
