"""Time points, what the cache keeps, and several images in one scene."""

import json

import numpy as np
import pytest
import reference
from reference import Camera, Specimen, Style
from specimens import COLORS, EXACT_LABELS, MODES, OBLIQUE, PALETTE, assert_same, blobs, mean_error

from support import Level, frames, render, stats, values, write_image, write_labels

TIMES = [0, 10, 15, 100, 400]


@pytest.fixture(scope="module")
def series(folder):
    """A voxel holds 100 t + z. The label "moving" is t + 1 everywhere, and "fixed" is 9."""
    t, z = np.ogrid[:5, :40]
    data = np.broadcast_to((100 * t + z)[..., None, None], (5, 40, 50, 60))
    path = write_image(
        folder / "series.zarr",
        data.astype(np.uint16),
        axes="tzyx",
        voxel=(30, 1, 1, 1),
        chunks=(2, 8, 32, 32),
    )
    write_labels(path, np.uint8(data // 100 + 1), name="moving", axes="tzyx", colors=COLORS)
    write_labels(path, np.full(data.shape[1:], 9, np.uint8), name="fixed", colors=COLORS)
    (folder / "times.txt").write_text("".join(f"{time}\n" for time in TIMES))
    return path


@pytest.mark.parametrize("time, frame", [(0, 0), (44, 1), (46, 2), (9999, 4)])
def test_even_times(series, time, frame):
    assert (values(series, native=True, at="z=7", time=time) == 100 * frame + 7).all()


@pytest.mark.parametrize("time, frame", [(-5, 0), (12, 1), (13, 2), (57, 2), (58, 3), (251, 4)])
def test_uneven_times(series, folder, time, frame):
    drawn = values(series, mode="mip", native=True, timestamps=folder / "times.txt", time=time)
    assert (drawn == 100 * frame + 39).all()


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_labels_follow_time_if_they_have_it(series, mode):
    for name, expected in (("moving", [1, 2, 3, 4, 5]), ("fixed", [9] * 5)):
        movie = frames(
            series, mode=mode, labels=name, play="t", count=5, size=(9, 9), **EXACT_LABELS
        )
        np.testing.assert_array_equal(np.array(movie)[:, 4, 4], PALETTE[expected])


def loads(series, tmp_path, stops, **options):
    """What a movie with one frame at each stop had to fetch."""
    keys = [{"frame": number, "view": stop} for number, stop in enumerate(stops)]
    (tmp_path / "keys.json").write_text(json.dumps({"ziggurat_keyframes": 1, "keyframes": keys}))
    counts = stats(
        series,
        keyframes=tmp_path / "keys.json",
        count=len(stops),
        size=(60, 50),
        window=(0, 500),
        **options,
    )
    assert counts["brick_misses"] > 0
    return counts["brick_misses"], counts["chunks_read"]


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_two_times_on_one_frame_are_all_cache_hits(series, folder, tmp_path, mode):
    options = {"mode": mode, "timestamps": folder / "times.txt"}
    same, near, far = (
        loads(series, tmp_path, [{"time": 60}, {"time": t}], **options) for t in (60, 240, 260)
    )
    assert near == same and far[0] == 2 * same[0]


@pytest.mark.parametrize("mode, axis", [("slice", "z"), ("slice", "t"), ("composite", "t")])
def test_a_return_is_all_cache_hits(series, tmp_path, mode, axis):
    stops = [{"at": {axis: index}} for index in ((1, 38) if axis == "z" else (0, 4))]
    options = {"mode": mode, "opacity": "0:0.01,500:0.01"}
    assert loads(series, tmp_path, stops * 2, **options) == loads(
        series, tmp_path, stops, **options
    )


def test_a_return_to_a_slab_or_camera_is_all_cache_hits(series, tmp_path):
    stops = [{"at": {"z": 3}, "azimuth": 0}, {"at": {"z": 38}, "azimuth": 30}]
    options = {"mode": "mip", "slab": 5}
    assert loads(series, tmp_path, stops * 2, **options) == loads(
        series, tmp_path, stops, **options
    )


DESKEW = np.array([[1, 0, 1.732, -20], [0, 1, 0, 0], [0, 0, 1, 0]])
TURNED = np.array([[0, 0.1, -0.9, 55], [0.2, 1, 0, -9], [-0.8, 0, 0.1, 44]])  # and mirrored


@pytest.mark.parametrize("affine", [DESKEW, TURNED], ids=["deskew", "turned"])
@pytest.mark.parametrize("mode", MODES)
def test_any_invertible_affine(smooth, mode, affine):
    moved, style = (
        Specimen(smooth.levels, affine=affine),
        Style(window=(0, 150 if mode == "minip" else 1000)),
    )
    camera = moved.camera((32, 28), 1.5, **OBLIQUE)
    options = {
        "mode": mode,
        "level": 0,
        "steps_per_voxel": 2,
        "attenuation": 0.02,
        **camera.options,
    }
    drawn = render(smooth.path, "--channel", 0, *style.arguments, affine=affine.ravel(), **options)
    assert mean_error(drawn, reference.picture(moved, camera, mode, [style], attenuation=0.02)) < 1


def test_labels_follow_their_images_affine(grainy):
    view = {
        "mode": "mip",
        "affine": DESKEW.ravel(),
        **EXACT_LABELS,
        **grainy.camera(**OBLIQUE).options,
    }
    over = render(grainy.path, window=(5000, 6000), labels="cells", **view)
    assert_same(over, render(grainy.path / "labels/cells", **view))


@pytest.fixture(scope="module")
def second_view(folder):
    data = blobs((30, 40, 36), 9, channels=1)[0].astype(np.float32)
    return Specimen([Level(data)], (1.5, 1, 1.2), affine=TURNED).write(folder / "second.zarr")


def two_views(smooth, second_view, styles, **options):
    first = ["--channel", 0, *styles[0].arguments]
    second = ["--image", second_view.path, *styles[1].arguments]
    return render(smooth.path, *first, *second, affine=TURNED.ravel(), level=0, **options)


@pytest.mark.parametrize("mode", ["slice", "mip", "mean"])
def test_two_registered_views_add(smooth, second_view, mode):
    styles, camera = (
        [Style((255, 0, 128)), Style((0, 255, 127))],
        smooth.camera(zoom=1.4, **OBLIQUE),
    )
    expected = sum(
        reference.picture(s, camera, mode, [style])
        for s, style in zip((smooth, second_view), styles)
    )
    assert (
        mean_error(two_views(smooth, second_view, styles, mode=mode, **camera.options), expected)
        < 1
    )


def test_two_views_are_composited_together_along_the_ray(smooth, second_view):
    styles, camera = (
        [Style((255, 0, 128)), Style((0, 255, 127))],
        smooth.camera((32, 28), 1.4, **OBLIQUE),
    )
    depth = np.linspace(-50, 50, 201)
    points = camera.points()[..., None, :] + depth[:, None] * camera.axes[2]
    samples, losses = [], []
    for specimen, style in zip((smooth, second_view), styles):
        p = specimen.from_world(points)
        samples.append(specimen.sample(p)[0])
        losses.append(
            style.extinction(samples[-1]) * specimen.inside(p) * 0.5 / specimen.smallest_edge
        )
    expected, _ = reference.blend(styles, samples, losses)
    drawn = two_views(
        smooth, second_view, styles, mode="composite", steps_per_voxel=2, **camera.options
    )
    assert mean_error(drawn, expected) < 1


def test_the_nearer_of_two_images_hides_the_other(tmp_path):
    data = np.full((10, 10, 10), 900, np.uint16)
    near, far = (write_image(tmp_path / f"{z}.zarr", data, origin=(z, 0, 0)) for z in (0, 30))
    for azimuth, seen in ((0, 0), (180, 2)):
        view = Camera((4.5, 4.5, 20), 1, (5, 5), azimuth).options
        drawn = render(
            near,
            *Style((255, 0, 0)).arguments,
            "--image",
            far,
            *Style((0, 0, 255)).arguments,
            mode="iso",
            **view,
        )
        assert drawn[2, 2, seen] > 150 and drawn[2, 2, 2 - seen] < 80


@pytest.mark.parametrize("mode", ["slice", "composite"])
def test_a_saved_scene_draws_the_same_picture(grainy, second_view, tmp_path, mode):
    scene = tmp_path / "scene.json"
    layers = ["--labels", "cells", "--image", second_view.path]
    first = render(
        grainy.path,
        *layers,
        affine=TURNED.ravel(),
        mode=mode,
        size=(160, 120),
        scale_bar=True,
        save_scene=scene,
        **OBLIQUE,
    )
    assert json.loads(scene.read_text())["ziggurat_scene"] == 1
    assert_same(first, render(scene))


def test_annotations_are_drawn_on_request(series):
    view = {"size": (300, 200), "pixel_size": 0.5, "window": (5000, 6000)}
    assert not render(series, **view).any()
    early, late = (render(series, timestamp=True, at={"t": t}, **view) for t in (1, 4))
    assert early.any() and (early != late).any()
    longest = (render(series, scale_bar=True, **view)[..., 0] > 200).sum(axis=1).max()
    assert longest * 0.5 in (10, 20, 25, 50)
