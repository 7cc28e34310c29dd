"""Ziggurat's own zooms: clean ones, and ones with a fault planted through the store or the view."""

import numpy as np
import pytest
from scipy import ndimage
from zooms import instruments, zoomtest

from support import block_pyramid, write_image

ZOOM = {"size": (160, 120), "pixel_size": 6, "zoom_to": 1.2, "frames": 34, "window": (0, 255)}


def tissue(path, misplace=0.0):
    """Detail at every scale. Level 2 is declared `misplace` of its voxels away from its place."""
    random = np.random.default_rng(0)
    noise = random.normal(size=(768, 1024))
    data = 128 + sum(ndimage.gaussian_filter(noise, s) * s * 50 for s in (1, 4)) + 12 * noise
    levels = block_pyramid(data.clip(0, 255).astype(np.uint8), [(2, 2), (4, 4), (8, 8)])
    levels[2].shift = (1.5, 1.5 + 4 * misplace)
    return write_image(path / "tissue.zarr", levels)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tissue(tmp_path_factory.mktemp("zoom"))


def test_a_clean_zoom_passes_all_six(store, tmp_path):
    report = zoomtest(store, folder=tmp_path, status=0, **ZOOM)
    assert report["skipped"] == {}
    assert [pan["differing"] for pan in report["pan"]] == [0, 0, 0]
    assert len({frame["level"] for frame in report["internals"]}) > 1
    assert max(abs(v) for shift in report["level_shifts"] for v in shift["voxels"].values()) < 0.05


def test_a_hard_level_switch(store, tmp_path):
    report = zoomtest(store, folder=tmp_path, status=1, level_blend="off", **ZOOM)
    levels = [frame["level"] for frame in report["internals"]]
    assert report["spikes"] == list(np.flatnonzero(np.diff(levels)))
    assert [row["suspect"] for row in report["freeze"] if row["guilty"]] == ["level choice"]


@pytest.mark.parametrize("view", [{}, {"roll": 30}, {"level_blend": "off"}])
def test_a_level_misplaced_by_half_its_voxel(tmp_path, view):
    report = zoomtest(tissue(tmp_path, 0.5), folder=tmp_path, status=1, **ZOOM, **view)
    shift = next(shift for shift in report["level_shifts"] if shift["level"] == 2)
    assert shift["misplaced"]
    assert list(shift["voxels"].values()) == pytest.approx([0.5, 0, 0], abs=0.06)
    assert "level 2 of tissue" in report["said"]


def test_a_scale_bar_is_anchored_to_the_screen(store, tmp_path):
    report = zoomtest(store, folder=tmp_path, status=1, scale_bar=True, **ZOOM)
    assert "pan" in instruments(report)
    for pan in report["pan"]:
        assert pan["layer"] == "annotations"
        assert pan["layers"]["layer tissue"] == 0


def test_the_ladder_kinks_where_gamma_meets_a_hard_switch(store, tmp_path):
    ladder = ZOOM | {"frames": 4, "zoom_to": 5.9, "gamma": 2, "instruments": "ladder"}
    zoomtest(store, folder=tmp_path, status=0, **ladder)
    assert "ladder" in instruments(
        zoomtest(store, folder=tmp_path, status=1, level_blend="off", **ladder)
    )


def test_perspective_has_no_pan_test(store, tmp_path):
    report = zoomtest(
        store, folder=tmp_path, status=0, fov=30, **ZOOM | {"frames": 4, "zoom_to": 5.5}
    )
    assert list(report["skipped"]) == ["pan"]


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "view", [{}, {"mode": "mip", "azimuth": 25, "elevation": 35}], ids=["2D", "3D"]
)
def test_the_demo_is_steady(tmp_path, view):
    zoomtest(
        "demo:organoid", folder=tmp_path, status=0, size=(160, 120), frames=48, ratio=0.953, **view
    )


@pytest.mark.parametrize(
    ("archive", "name", "view"),
    [
        (
            "idr0062-blastocyst-v01",
            "6001240.zarr",
            {"pixel_size": 4, "zoom_to": 0.25, "frames": 57},
        ),
        (
            "idr0062-blastocyst-v05-labels",
            "6001240_labels_v0.5.zarr",
            {"labels": 0, "pixel_size": 2},
        ),
        ("fractal-nuclei-v04", "my_image", {}),
        (
            "ome-zarr-py-cat-noninteger-v04",
            "cat.ome.zarr",
            {"pixel_size": 8, "placement": "measured"},
        ),
    ],
)
@pytest.mark.unsanitized
def test_real_data_raises_no_alarm(corpus, tmp_path, archive, name, view):
    zoomtest(corpus(archive) / name, folder=tmp_path, status=0, size=(320, 180), **view)


def test_a_real_store_whose_levels_are_misplaced(corpus, tmp_path):
    store = corpus("ome-zarr-py-cat-noninteger-v04") / "cat.ome.zarr"
    report = zoomtest(
        store, folder=tmp_path, status=1, size=(320, 180), pixel_size=2.5, zoom_to=1, frames=20
    )
    assert report["level_shifts"][0]["voxels"]["y"] == pytest.approx(-0.5, abs=0.05)


def test_marks_have_their_own_internals_and_suspects(tmp_path):
    np.save(tmp_path / "spots.npy", np.random.default_rng(0).random((300000, 2)) * 100)
    view = {
        "size": (96, 64),
        "pixel_size": 1,
        "zoom_to": 0.6,
        "frames": 11,
        "instruments": "freeze,pan",
    }
    report = zoomtest(tmp_path / "spots.npy", folder=tmp_path, status=0, **view)
    kept = [frame["keep fraction"] for frame in report["internals"]]
    assert 0 < kept[0] < kept[-1] <= 1
    rows = {row["suspect"]: row["struct"] for row in report["freeze"]}
    assert rows[None] not in (rows["keep fraction"], rows["tone lock"])
