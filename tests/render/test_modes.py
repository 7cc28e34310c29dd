"""Each mode and each way of colouring it, against the reference."""

import numpy as np
import pytest
import reference
from reference import Camera, Rays, Specimen, Style, box_planes, channel_arguments
from specimens import MODES, OBLIQUE, STYLES, assert_same, blobs, mean_error

from support import Level, pick, render, run, values, write_image

ATTENUATION = 0.02
DIM = [Style(style.color, (0, 150)) for style in STYLES]  # a minimum is the floor under the blobs


def error_of(specimen, camera, mode, *arguments, styles=None, level=0, steps=1, **limits):
    styles = styles or (DIM if mode == "minip" else STYLES)
    options = {"level": level, "steps_per_voxel": steps, "attenuation": ATTENUATION}
    arguments = [*arguments, *channel_arguments(styles)]
    drawn = render(specimen.path, *arguments, mode=mode, **options, **camera.options)
    expected = reference.picture(
        specimen, camera, mode, styles, attenuation=ATTENUATION, level=level, **limits
    )
    return mean_error(drawn, expected)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "name, angles",
    [
        ("smooth", OBLIQUE),
        ("smooth", {"azimuth": 225, "elevation": -45, "roll": 30}),
        ("anisotropic", {"azimuth": 117, "elevation": -38}),
        ("anisotropic", {"azimuth": 90}),
        ("anisotropic", {"azimuth": -20, "elevation": 64, "fov": 50}),
    ],
)
def test_each_mode_agrees_with_the_reference(request, mode, name, angles):
    specimen = request.getfixturevalue(name)
    assert error_of(specimen, specimen.camera((32, 28), 1.3, **angles), mode) < 1


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_on_a_coarse_level(smooth, mode):
    camera = smooth.camera((32, 28), 1.3, azimuth=-61, elevation=12)
    assert error_of(smooth, camera, mode, level=1, steps=2) < 1


@pytest.mark.parametrize("mode", ["mip", "mean", "composite"])
def test_nothing_behind_the_eye_is_drawn(smooth, mode):
    camera = smooth.camera((32, 28), 3, fov=100, **OBLIQUE)
    assert smooth.inside(camera.center - camera.eye_distance * camera.axes[2])
    assert error_of(smooth, camera, mode, steps=8) < 1


@pytest.mark.parametrize("mode", MODES[1:])
def test_a_slab(anisotropic, mode):
    camera = anisotropic.camera((32, 28), 2, **OBLIQUE)
    assert error_of(anisotropic, camera, mode, "--slab", 11, slab=11, steps=8) < 1


@pytest.mark.parametrize("mode", MODES[1:])
def test_a_clipping_box_and_planes(smooth, mode):
    planes = [*box_planes([20, -99, -99], [55, 99, 30]), ([0.6, -0.8, 0], 16), ([0, 2, 1], 95)]
    clips = [
        "--clip-box",
        "x=20:55,z=-99:30",
        "--clip-plane",
        "0.6,-0.8,0,16",
        "--clip-plane",
        "0,2,1,95",
    ]
    camera = smooth.camera((32, 28), 1.7, azimuth=200, elevation=15)
    assert error_of(smooth, camera, mode, *clips, planes=planes, steps=8) < 1


def test_clipping_limits_a_slice(smooth):
    camera = smooth.camera()
    drawn = values(
        smooth.path, level=0, clip_box="x=20:55", clip_plane="0,1,0,30", **camera.options
    )
    x, y, _ = np.moveaxis(camera.points(), -1, 0)
    kept = np.where((x > 20) & (x < 55) & (y < 30), reference.slice_values(smooth, camera), np.nan)
    np.testing.assert_allclose(drawn, kept, atol=0.1)


@pytest.mark.parametrize("mode", ["slice", "mip", "composite"])
def test_gamma_and_an_inverted_window(smooth, mode):
    styles = [Style((255, 0, 90), gamma=0.5), Style((0, 255, 90), (950, 200), gamma=2.2)]
    assert error_of(smooth, smooth.camera((32, 28), 2, **OBLIQUE), mode, styles=styles, steps=2) < 1


@pytest.mark.parametrize("mode", ["slice", "mip", "mean", "composite"])
def test_nearest_sampling(smooth, mode):
    camera = smooth.camera((32, 28), 2, **OBLIQUE)
    sampling = {"nearest": True} | ({} if mode == "slice" else {"count": 300})
    assert (
        error_of(smooth, camera, mode, "--interpolation", "nearest", level=1, steps=8, **sampling)
        < 1
    )
    if mode in ("slice", "mip"):
        drawn = values(smooth.path, mode=mode, level=1, interpolation="nearest", **camera.options)
        assert np.isin(drawn[np.isfinite(drawn)], smooth.levels[1].data).all()


@pytest.mark.parametrize("mode", ["mip", "minip", "mean"])
def test_npy_holds_data_values_and_nan_outside(smooth, mode):
    camera = smooth.camera((32, 28), 0.8, **OBLIQUE)
    drawn = values(
        smooth.path, mode=mode, level=0, window=(400, 500), steps_per_voxel=4, **camera.options
    )
    rays = Rays(smooth, camera)
    crossed = rays.length_in_voxels() > 0.26
    assert drawn.dtype == np.float32 and np.isnan(drawn[:, ~rays.hit]).all() and not rays.hit.all()
    np.testing.assert_allclose(drawn[:, crossed], reference.project(rays, mode)[:, crossed], atol=3)


@pytest.mark.parametrize("mode, reduce", [("mip", np.max), ("minip", np.min), ("mean", np.mean)])
def test_a_projection_along_an_axis_is_that_of_the_array(grainy, mode, reduce):
    """What Fiji and numpy give, even for noise."""
    drawn = values(grainy.path, mode=mode, native=True)
    np.testing.assert_allclose(drawn, reduce(grainy.levels[0].data, axis=1), rtol=1e-5)


def test_a_colour_map_follows_the_windowed_value(tmp_path):
    path = write_image(tmp_path / "a.zarr", np.arange(256, dtype=np.uint8)[None].repeat(2, 0))
    row = render(path, native=True, window=(0, 255), color="viridis")[0].astype(int)
    assert np.abs(row[[0, 128, 255]] - [(68, 1, 84), (33, 145, 140), (253, 231, 37)]).max() <= 6
    assert (np.diff(row[::8, 1]) > 0).all()


def test_jpeg_is_the_same_picture(smooth):
    options = {"mode": "mip", "size": (200, 150), **OBLIQUE}
    assert (
        mean_error(
            render(smooth.path, suffix="jpg", **options), 1.0 * render(smooth.path, **options)
        )
        < 3
    )


@pytest.mark.parametrize("mode", ["slice", "mip", "iso", "composite"])
def test_supersampling_averages_finer_rays(grainy, mode):
    camera = grainy.camera((30, 24), **OBLIQUE)
    fine = camera.but(size=(90, 72), pixel_size=camera.pixel_size / 3)
    arguments = [grainy.path, "--mode", mode, "--level", 0, *channel_arguments(STYLES)]
    expected = render(*arguments, **fine.options).reshape(24, 3, 30, 3, 3).mean(axis=(1, 3))
    assert mean_error(render(*arguments, supersample=3, **camera.options), expected) < 1
    assert mean_error(render(*arguments, **camera.options), expected) > 1


@pytest.mark.parametrize("mode", ["iso", "composite"])
def test_channels_hide_each_other_along_the_ray(tmp_path, mode):
    data = np.zeros((2, 40, 8, 8), np.uint16)
    data[0, 4:16] = data[1, 24:36] = 1000
    path = write_image(tmp_path / "a.zarr", data)
    styles = [Style(color, opacity=((900, 0), (1000, 0.9))) for color in ((255, 0, 0), (0, 255, 0))]
    for azimuth, near in ((0, 0), (180, 1)):
        drawn = render(path, *channel_arguments(styles), mode=mode, azimuth=azimuth, size=(9, 9))
        assert drawn[4, 4, near] > 150 and drawn[4, 4, 1 - near] < drawn[4, 4, near] / 3


@pytest.fixture(scope="module")
def ball(folder):
    """Falls by 40 for each unit from its middle, and is 500 at radius 12."""
    z, y, x = np.ix_(*(np.arange(n) * edge - 18 for n, edge in ((25, 1.5), (49, 0.75), (73, 0.5))))
    data = np.float32(980 - 40 * np.sqrt(x * x + y * y + z * z))
    return Specimen([Level(data)], (1.5, 0.75, 0.5), (-18, -18, -18)).write(folder / "ball.zarr")


def test_iso_hits_are_refined(ball):
    camera = Camera((0, 0, 0), 1, (31, 31), **OBLIQUE)
    rays = Rays(ball, camera)
    expected = rays.world(rays.surface(500))
    for column, row in ((15, 15), (8, 12), (21, 22), (16, 6)):
        found = pick(ball.path, mode="iso", threshold=500, pixel=(column, row), **camera.options)
        np.testing.assert_allclose(
            [found["world"][k] for k in "xyz"], expected[row, column], atol=0.03
        )


def test_a_ball_is_lit_smoothly_and_alike_from_every_side(ball):
    camera = Camera((0, 0, 0), 0.25, (64, 64))
    views = [camera.but(azimuth=a, elevation=e) for a, e in ((0, 0), (90, 0), (33, 21), (200, -70))]
    first, *others = (
        render(ball.path, mode="iso", threshold=500, **v.options)[..., 0] * 1.0 for v in views
    )
    assert first.min() > 20 and np.ptp(first) > 50
    for other in others:
        assert np.abs(other - first).mean() < 2
        assert np.abs(np.diff(other, 2)).max() <= 6


def test_shading_is_off_until_asked_for(ball):
    options = {
        "mode": "composite",
        "window": (0, 400),
        "opacity": "400:0,600:0.8",
        "size": (40, 40),
    }
    plain, shaded = (
        render(ball.path, pixel_size=0.4, shading=on, **options) for on in (False, True)
    )
    assert plain.min() >= 254
    assert shaded.min() > 20 and np.ptp(shaded) > 50


@pytest.mark.parametrize("mode", MODES)
def test_the_defaults_give_a_useful_picture(tmp_path, mode):
    """Fitted, and windowed without regard to hot pixels or the fill around the data."""
    data = np.zeros((40, 128, 128), np.uint16)
    data[:, 16:112, 16:112] = 2000 + blobs((40, 96, 96), 4, channels=1)[0]
    data[::7, 40, 50] = 65535
    drawn = render(write_image(tmp_path / "a.zarr", data), mode=mode, size=(160, 120))
    assert (drawn[..., 0] == drawn[..., 2]).all()
    assert (drawn == 255).mean() < 0.1 and not drawn[:, :15].any()
    if mode != "minip":
        assert np.percentile(drawn, 99) > (50 if mode == "mean" else 100)
        assert len(np.unique(drawn)) > 40


def test_the_stores_windows_and_colours_are_the_default(tmp_path, smooth):
    channels = [
        {
            "color": bytes(s.color).hex(),
            "active": True,
            "window": dict(zip(("start", "end"), s.window)),
        }
        for s in STYLES
    ]
    path = write_image(tmp_path / "a.zarr", smooth.levels, omero={"channels": channels})
    assert_same(
        render(path, size=(60, 50)), render(smooth.path, *channel_arguments(STYLES), size=(60, 50))
    )


@pytest.mark.parametrize("mode", ["slice", "mip", "composite"])
def test_many_channels(tmp_path, mode):
    specimen = Specimen([Level(blobs((20, 36, 40), 5, 2, 11).astype(np.uint16))]).write(
        tmp_path / "a.zarr"
    )
    styles = [Style((10 * i, 100 - 9 * i, 60), (100, 900)) for i in range(11)]
    assert (
        error_of(specimen, specimen.camera((20, 18), 2, **OBLIQUE), mode, styles=styles, steps=4)
        < 1
    )


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_a_view_that_misses_the_data_says_so(tmp_path, mode):
    for x, misses in ((100, False), (1e5, True)):
        view = {"mode": mode, "size": (32, 32), "center": f"x={x}"}
        done = run("render", "demo:organoid", "-o", tmp_path / "out.png", **view)
        assert ("the view misses the data" in done.stderr) == misses
