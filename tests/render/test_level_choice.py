"""Which levels are drawn, and that the change from one to the next cannot be seen."""

import numpy as np
import pytest
from reference import Camera, Style
from specimens import MODES, OBLIQUE, averaged, filled, light_sheet, powers, pyramid

from support import frames, render, values, write_image


def numbered(geometry, path):
    """Level k holds 60 + 40 k everywhere: a pyramid whose levels differ in tone."""
    shape_of = lambda x, y, z: np.broadcast(x, y, z).shape  # noqa: E731
    return filled(
        geometry, lambda x, y, z, k: np.full(shape_of(x, y, z), 60 + 40 * k, np.uint8)
    ).write(path)


@pytest.fixture(scope="module")
def steps(folder):
    return numbered(pyramid((128, 128, 128), powers(2, 3), averaged), folder / "steps.zarr")


def level_drawn(specimen, pixel_size, mode="slice", angles=None, **options):
    camera = specimen.camera((5, 5), **angles or {}).but(pixel_size=pixel_size)
    return (values(specimen.path, mode=mode, **options, **camera.options)[0, 2, 2] - 60) / 40


@pytest.mark.parametrize("mode, angles", [("slice", {}), ("mip", {}), ("mean", OBLIQUE)])
def test_the_level_follows_the_size_of_a_voxel_on_screen(steps, mode, angles):
    sizes = np.array([0.3, 0.7, 1, 1.4, 2, 3, 4, 6, 8, 16])
    levels = np.array([level_drawn(steps, size, mode, angles) for size in sizes])
    assert (np.diff(levels) > -1e-4).all()
    np.testing.assert_allclose(levels[[0, 1, 2, -1]], [0, 0, 0, 3], atol=1e-4)
    assert (np.abs(levels - np.log2(sizes).clip(0, 3)) <= 1).all()


def test_the_bias_multiplies_the_pixel_size(steps):
    expected = pytest.approx(level_drawn(steps, 3), abs=1e-4)
    assert level_drawn(steps, 1, lod_bias=3) == expected
    assert level_drawn(steps, 6, lod_bias=0.5) == expected
    assert level_drawn(steps, 0.2, lod_pixel_size=3) == expected


def test_without_blending_one_level_is_drawn(steps):
    for size in (1.3, 1.7, 2.4, 3.5):
        assert level_drawn(steps, size, level_blend="off") in (0, 1, 2)


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_a_side_view_of_an_unreduced_axis_stays_coarse(folder, mode):
    sheet = numbered(light_sheet(averaged), folder / "sheet.zarr")
    assert level_drawn(sheet, 4, mode, {"azimuth": 90}) >= 2


def test_perspective_draws_far_bricks_from_coarser_levels(tmp_path):
    floor = numbered(pyramid((1024, 8, 64), powers(2, 3), averaged), tmp_path / "a.zarr")
    camera = Camera((31.5, -20, 40), 0.4, (3, 200), fov=60)
    column = values(floor.path, mode="minip", **camera.options)[0, :, 1]
    levels = (column[np.isfinite(column)] - 60) / 40  # from the horizon to the foreground
    assert levels[0] > 1.5 and levels[-1] < 1e-4
    assert (np.diff(levels) < 0.05).all() and np.abs(np.diff(levels)).max() < 0.4


@pytest.mark.parametrize(
    "mode, angles",
    [
        ("slice", {}),
        *((mode, OBLIQUE) for mode in MODES if mode != "iso"),
        ("mip", {"fov": 30}),
        ("composite", {"fov": 30}),
    ],
)
def test_a_zoom_has_no_step_in_tone(steps, mode, angles):
    """At 5% a frame, through two changes of level."""
    style = Style(window=(0, 255), opacity=((0, 0.02), (255, 0.02)))
    camera = steps.camera((8, 8), **angles).but(pixel_size=0.9)
    options = {"mode": mode, "slab": 8 if angles.get("fov") else None, **camera.options}
    movie = frames(steps.path, *style.arguments, count=36, zoom_to=0.9 * 1.05**35, **options)
    tones = np.array(movie)[:, 3:5, 3:5].mean(axis=(1, 2, 3))
    hard = [
        render(steps.path, *style.arguments, level=k, **options)[3:5, 3:5].mean() for k in (0, 1)
    ]
    assert tones[-1] - tones[0] > 1.5 * (hard[1] - hard[0]) > 0
    assert np.abs(np.diff(tones)).max() <= (hard[1] - hard[0]) / 4


@pytest.mark.parametrize("mode", ["slice", "mip", "iso", "composite"])
@pytest.mark.unsanitized
def test_a_zoom_into_noise_has_no_step_in_tone(grainy, mode):
    """Averaged levels have lower peaks, so real projections change tone with the level. The camera
    is held, and only the scale that chooses the level moves."""
    view = {
        "mode": mode,
        "window": (0, 1000),
        "threshold": 700,
        **grainy.camera(zoom=3, **OBLIQUE).options,
    }

    def largest_step(**options):
        sizes = 0.7 * 1.05 ** np.arange(0, 24)
        pictures = np.array(
            [render(grainy.path, lod_pixel_size=s, **options, **view) for s in sizes], float
        )
        return np.abs(np.diff(pictures, axis=0)).mean(axis=(1, 2, 3)).max()

    assert largest_step() <= largest_step(level_blend="off") / 4


@pytest.mark.parametrize(
    "mode, shape", [("slice", (512, 512)), ("slice", (3, 512, 512)), ("mean", (3, 512, 512))]
)
@pytest.mark.parametrize("pixel_size", [4, 7.3, 23])
def test_data_finer_than_the_screen_is_filtered(tmp_path, mode, shape, pixel_size):
    stripes = np.broadcast_to(np.uint8(np.arange(512) % 2 * 200), shape)
    path = write_image(tmp_path / "a.zarr", stripes)
    drawn = values(path, mode=mode, size=(16, 16), pixel_size=pixel_size, center="x=256,y=256")
    assert np.abs(drawn - 100).max() < 8
