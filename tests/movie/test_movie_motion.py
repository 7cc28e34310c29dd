"""Every frame of a movie is the still of its own scene."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import block_pyramid, frames, render, run, write_image

VIEW = {"size": (48, 40), "window": (0, 255)}
TIMES = [0, 1, 2, 3, 10, 20]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Six time points of two channels, each brighter than the one before."""
    noise = np.random.default_rng(0).integers(0, 120, (6, 2, 12, 32, 40))
    data = (noise + 25 * np.arange(6).reshape(6, 1, 1, 1, 1)).astype(np.uint8)
    return write_image(
        tmp_path_factory.mktemp("movie") / "a.zarr", block_pyramid(data, [(2, 2, 2)])
    )


@pytest.fixture(scope="module")
def ramps(tmp_path_factory):
    """Channels that hold a voxel's own t, z, y and x, so that a frame says where the camera is."""
    data = np.indices((6, 9, 101, 101), np.float32).swapaxes(0, 1)
    return write_image(tmp_path_factory.mktemp("movie") / "ramps.zarr", data)


@pytest.fixture
def uneven(tmp_path):
    (tmp_path / "times.txt").write_text("\n".join(map(str, TIMES)))
    return tmp_path / "times.txt"


@pytest.fixture
def keyframes(tmp_path):
    def write(*keys, version=1):
        path = tmp_path / "keys.json"
        path.write_text(json.dumps({"ziggurat_keyframes": version, "keyframes": keys}))
        return path

    return write


def camera_path(ramps, **options):
    """Of each frame: t, z, y and x in the middle, and the pixel size."""
    movie = np.array(frames(ramps, suffix="npy", size=(3, 3), **options))
    return (*movie[:, :, 1, 1].T, movie[:, 3, 1, 2] - movie[:, 3, 1, 1])


@pytest.mark.parametrize("suffix", ["png", "jpg", "npy"])
def test_orbit(store, suffix):
    view = VIEW | {
        "mode": "mip",
        "elevation": 20,
        "pixel_size": 1.3,
        "scale_bar": True,
        "suffix": suffix,
    }
    for k, frame in enumerate(frames(store, count=3, azimuth=10, orbit=100, **view)):
        assert_array_equal(frame, render(store, azimuth=10 + k * 100 / 3, **view))


def test_an_automatic_fit_holds_the_whole_orbit(store):
    for frame in frames(store, count=8, orbit=360, mode="mip", size=(48, 200), suffix="npy"):
        columns = np.isfinite(frame[0]).any(axis=0)
        assert not (columns[0] and columns[-1])


def test_zoom(store):
    movie = frames(store, count=3, pixel_size=2.8, zoom_to=0.7, **VIEW)
    for frame, pixel_size in zip(movie, [2.8, 1.4, 0.7], strict=True):
        assert_array_equal(frame, render(store, pixel_size=pixel_size, **VIEW))


@pytest.mark.parametrize(("axis", "count"), [("t", 6), ("z", 12), ("c", 2)])
def test_play_with_automatic_contrast(store, axis, count):
    view = {"size": (48, 40), "timestamp": True}
    movie = frames(store, play=axis, **view)
    assert len(movie) == count
    for k in (0, count - 1):
        assert_array_equal(movie[k], render(store, at={axis: k}, **view))


def test_contrast_is_fixed_for_the_whole_movie(store):
    tones = [frame.mean() for frame in frames(store, play="t", size=(48, 40))]
    assert min(np.diff(tones)) > 3


def test_play_a_range_backwards(ramps):
    assert list(camera_path(ramps, play="z=6:3")[1]) == [6, 5, 4, 3]


def test_uneven_time_plays_at_true_speed(ramps, uneven):
    nearest = [np.abs(np.subtract(TIMES, time)).argmin() for time in np.linspace(0, 20, 8)]
    assert list(camera_path(ramps, play="t", timestamps=uneven, count=8)[0]) == nearest
    assert list(camera_path(ramps, play="t", timestamps=uneven, pace="even")[0]) == list(range(6))
    assert len(camera_path(ramps, play="t", timestamps=uneven, speed=10, fps=4)[0]) == 9


def test_keyframes_move_the_camera_the_slice_and_the_look(store, keyframes):
    first = {
        "azimuth": 0,
        "pixel_size": 0.5,
        "window": (0, 100),
        "gamma": 1,
        "color": "#ff0000",
        "at": {"t": 1},
    }
    last = {
        "azimuth": 40,
        "pixel_size": 2,
        "window": (50, 200),
        "gamma": 4,
        "color": "#5500aa",
        "at": {"t": 5},
    }
    middle = {
        "azimuth": 20,
        "pixel_size": 1,
        "window": (25, 150),
        "gamma": 2,
        "color": "#aa0055",
        "at": {"t": 3},
    }
    first, middle, last = (
        view | {"opacity": f"0:0,200:{top}", "clip_box": {"x": f"5:{end}"}}
        for view, top, end in [(first, 0.25, 20), (middle, 0.5, 25), (last, 0.75, 30)]
    )
    base = {"size": (48, 40), "mode": "composite"}
    movie = frames(store, keyframes=keyframes({"view": first}, {"frame": 2, "view": last}), **base)
    for frame, view in zip(movie, [first, middle, last], strict=True):
        assert_array_equal(frame, render(store, **base, **view))


def test_a_pan_during_a_zoom_keeps_its_speed_on_screen(ramps, keyframes):
    start = {"center": {"x": 10, "y": 50, "z": 0}, "pixel_size": 4}
    end = {"center": {"x": 90, "y": 50, "z": 8}, "pixel_size": 0.1}
    path = keyframes({"view": start}, {"seconds": 1, "easing": "linear", "view": end})
    _, z, _, x, pixel_size = camera_path(ramps, keyframes=path, fps=8)
    np.testing.assert_allclose(pixel_size, np.geomspace(4, 0.1, 9), rtol=0.01)
    speeds = np.diff(x) / pixel_size[:-1]
    np.testing.assert_allclose(speeds, speeds[0], rtol=0.01)
    assert list(z) == list(range(9))


@pytest.mark.parametrize(
    ("easing", "quarter"), [("linear", 16), ("smooth", 10), ("in", 4), ("out", 28), ("hold", 0)]
)
def test_easing(ramps, keyframes, easing, quarter):
    views = [{"center": {"x": x}, "pixel_size": 1} for x in (10, 74)]
    path = keyframes({"view": views[0]}, {"seconds": 7, "easing": easing, "view": views[1]})
    x = camera_path(ramps, keyframes=path, count=5)[3]
    np.testing.assert_allclose(x[[0, 1, 4]], [10, 10 + quarter, 74], atol=1e-3)


def test_saved_scenes_are_keyframes_at_any_size(store, keyframes, tmp_path):
    views = [{"mode": "mip", "azimuth": 30}, {"mode": "slice", "azimuth": 0}]
    for name, view in zip("ab", views):
        render(
            store,
            save_scene=tmp_path / f"{name}.json",
            size=(96, 80),
            pixel_size=0.5,
            window=(0, 255),
            **view,
        )
    inline = json.loads((tmp_path / "b.json").read_text())
    movie = frames(
        store, keyframes=keyframes({"scene": "a.json"}, {"scene": inline}), count=2, size=(48, 40)
    )
    for frame, view in zip(movie, views, strict=True):
        assert_array_equal(frame, render(store, pixel_size=1, **VIEW, **view))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"seconds": 0}, "not later"),
        ({"seconds": 1, "frame": 3}, "not both"),
        ({"azimuth": 3}, 'inside "view"'),
        ({"easing": "bouncy"}, "smooth, linear"),
        ({"view": {"azimut": 3}}, "azimuth"),
        ({"view": {"size": [9, 9]}}, "size of a movie"),
        (
            {"scene": {"ziggurat_scene": 1, "layers": [{"source": "demo:organoid"}]}},
            "another source",
        ),
    ],
)
def test_a_bad_keyframe_is_named(store, keyframes, tmp_path, second, message):
    said = run(
        "movie", store, "-o", tmp_path / "%d.png", keyframes=keyframes({}, second), status=1
    ).stderr
    assert "keyframe 2 of 2" in said
    assert message in said


def test_keyframes_of_a_later_version_are_refused(store, keyframes, tmp_path):
    said = run(
        "movie", store, "-o", tmp_path / "%d.png", keyframes=keyframes({}, version=2), status=1
    ).stderr
    assert "later release" in said


@pytest.mark.parametrize(
    ("output", "options"),
    [
        ("%d.png", {}),
        ("%d.png", {"frames": 0}),
        ("%d.png", {"play": "q"}),
        ("%d.png", {"play": "t=0:6"}),
        ("%d.png", {"play": "z", "speed": 2}),
        ("%d.png", {"frames": 2, "part": "2/2"}),
        ("%d.png", {"frames": 2, "range": "0:3"}),
        ("%s%n.png", {"frames": 2}),
        ("%d-%d.png", {"frames": 2}),
        ("%d.gif", {"frames": 2}),
    ],
)
def test_wrong_usage_writes_nothing(store, tmp_path, output, options):
    run("movie", store, "-o", tmp_path / output, status=2, **options)
    assert not list(tmp_path.iterdir())


def test_marks_play_in_time_and_grow(keyframes, tmp_path):
    table = tmp_path / "cells.csv"
    table.write_text("x,y,frame\n0,0,0\n10,5,1\n20,10,2\n")
    path = keyframes({"view": {"mark_radius": 1}}, {"view": {"mark_radius": 4}})
    view = {"size": (48, 40), "pixel_size": 1}
    for k, frame in enumerate(frames(table, keyframes=path, play="t", count=3, **view)):
        assert frame.any()
        assert_array_equal(frame, render(table, at={"t": k}, mark_radius=2**k, **view))
