"""Groups that hold several images."""

import pytest
from ome_stores import axes, counting, group, info, link, multiscale, refusal, scale

from support import write_array, write_image, write_labels
from support.server import LOOPBACK, Server


@pytest.mark.parametrize("listed", [None, ["5", "0"]])
def test_the_first_series_opens_and_the_others_are_named(tmp_path, listed):
    store = group(tmp_path / "a", **{"bioformats2raw.layout": 3})
    for series in range(6):
        write_image(store / str(series), counting((2, 2 + series)))
    if listed:
        group(store / "OME", series=listed)
    with Server(tmp_path) as server:  # which cannot list folders
        report = info(f"{server.url}/a", env=LOOPBACK)
        assert info(f"{server.url}/a#5", env=LOOPBACK)["shape"] == [2, 7]
    assert report["shape"] == [2, 7 if listed else 2]
    assert report["notice"].endswith(", ".join(listed or "012345"))
    assert info(store / "3")["shape"] == [2, 5]


def test_one_series_needs_no_notice(tmp_path):
    write_image(group(tmp_path, **{"bioformats2raw.layout": 3}) / "0", counting((2, 2)))
    assert info(tmp_path)["notice"] is None


def test_spatial_data_has_sibling_labels_and_alternative_frames(tmp_path):
    def into(name, transform, order):
        return link(transform, "yx", name) | {"output": {"name": name, "axes": axes(order, "unit")}}

    frames = [into("swapped", scale(5, 7), "xy"), into("global", scale(2, 3), "yx")]
    store = group(tmp_path)
    for name in ("dapi", "he"):
        multiscale(
            group(store / "images") / name,
            [(4, 4)],
            [[scale(1, 1)]],
            axes=axes("yx"),
            coordinateTransformations=frames,
        )
    write_labels(store, counting((4, 4)), name="cells")
    report = info(store)
    assert report["notice"].endswith("images/dapi, images/he, labels/cells")
    assert report["to_world"][:2] == [[3, 0, 0, 0], [0, 2, 0, 0]]
    assert report["axes"][0]["unit"] is None
    assert [labels["name"] for labels in report["labels"]] == ["cells"]
    assert info(f"{store}#he,swapped")["to_world"][:2] == [[0, 5, 0, 0], [7, 0, 0, 0]]
    assert "color_count" in info(f"{store}#cells")


def test_a_plain_group_opens_its_one_image_or_names_them_all(tmp_path):
    store = group(tmp_path)
    assert "no image was found" in refusal(store)
    write_image(group(store / "volumes") / "raw", counting((2, 3)))
    assert info(store)["shape"] == [2, 3]
    write_array(store / "volumes/mask", counting((2, 2)))
    assert "volumes/mask, volumes/raw" in refusal(store)


def test_the_folder_of_early_bioformats2raw_opens(tmp_path):
    write_image(
        group(tmp_path / "data.zarr", **{"bioformats2raw.layout": 1}) / "0", counting((2, 3))
    )
    assert info(tmp_path)["shape"] == [2, 3]
