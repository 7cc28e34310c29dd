"""Step density, opacity, element types, and the views where arithmetic is most likely to slip."""

import numpy as np
import pytest
import reference
from reference import Camera, Rays, Specimen, Style
from specimens import MODES, OBLIQUE, averaged, blobs, filled, mean_error, pyramid

from support import Level, render, values, write_image

SIDES = [{}, {"azimuth": 90}, {"elevation": 90}, {"azimuth": 180}]


@pytest.mark.parametrize("steps", [0.5, 1, 2, 8])
@pytest.mark.parametrize("angles", [{}, {"azimuth": 180}, OBLIQUE, {"azimuth": 80, "elevation": 9}])
@pytest.mark.parametrize("level", [0, 1])
def test_a_mip_keeps_a_one_voxel_peak(tmp_path, level, angles, steps):
    """A sheet one voxel thick, across the thin axis of a level with scales (1, 16, 16)."""
    geometry = pyramid((70, 96, 96), [(1, 16, 16)], averaged, voxel=(0.3, 1, 1))
    sheet = filled(geometry, lambda x, y, z, _: np.uint8(0 * (x + y) + 200 * (z == 32)))
    sheet.write(tmp_path / "a.zarr")
    camera = Camera((47.3, 47.9, 32 * 0.3), 0.37, (24, 20), **angles)
    drawn = values(sheet.path, mode="mip", level=level, steps_per_voxel=steps, **camera.options)
    heading = camera.axes[2] / (1, 1, 0.3) / ((16, 16, 1) if level else 1)
    across = abs(heading[2]) / np.linalg.norm(heading)
    assert drawn.min() >= 200 * (1 - across / (2 * steps)) - 0.1 and drawn.max() <= 200.001


def test_more_steps_find_more_of_a_peak(grainy):
    camera = grainy.camera((24, 20), 3, **OBLIQUE)
    truth = reference.project(Rays(grainy, camera), "mip", count=1200).mean()
    options = {"mode": "mip", "level": 0, **camera.options}
    losses = [
        truth - values(grainy.path, steps_per_voxel=s, **options).mean() for s in (0.5, 1, 2, 8)
    ]
    assert losses == sorted(losses, reverse=True) and abs(losses[-1]) < losses[1] / 5


@pytest.mark.parametrize("level", [0, 1, 2])
@pytest.mark.parametrize("angles", SIDES)
def test_a_cube_is_equally_opaque_from_each_side_and_level(tmp_path, angles, level):
    geometry = pyramid((16, 64, 64), [(1, 2, 2), (2, 4, 4)], averaged, voxel=(4, 1, 1))
    cube = filled(geometry, lambda x, y, z, _: np.uint8(0 * (x + y + z) + 200)).write(
        tmp_path / "a.zarr"
    )
    style = Style(window=(0, 200), opacity=((0, 0), (200, 0.015)))
    camera = cube.camera((16, 16), 2, **angles)
    drawn = render(cube.path, *style.arguments, mode="composite", level=level, **camera.options)
    assert np.abs(drawn - 255 * (1 - 0.985**64)).max() < 1


@pytest.mark.parametrize("opacity", [0.0005, 0.5, 1])
def test_faint_and_solid_opacities(tmp_path, opacity):
    path = write_image(tmp_path / "a.zarr", np.full((400, 4, 4), 9, np.uint8))
    drawn = render(path, mode="composite", window=(0, 9), opacity=f"0:0,9:{opacity}", size=(3, 3))
    assert abs(drawn[1, 1, 0] - 255 * (1 - (1 - opacity) ** 400)) <= 1


def spread_over(dtype):
    """A window that spans most of what the type holds."""
    if np.dtype(dtype).kind == "f":
        return (-300.0, 2000.0) if np.dtype(dtype).itemsize == 2 else (-3e-7, 9e-7)
    limits = np.iinfo(dtype)
    return float(limits.min) * 0.99, float(limits.max) * 0.99


@pytest.mark.parametrize(
    "dtype", ["u1", "i1", "<u2", ">u2", "<i2", "<u4", ">i4", "<u8", "<i8", "<f2", ">f4", "<f8"]
)
def test_every_element_type(tmp_path, dtype):
    low, high = spread_over(dtype)
    data = (low + blobs((34, 36, 40), 6, channels=1)[0] / 1000 * (high - low)).astype(dtype)
    specimen = Specimen([Level(data)]).write(tmp_path / "a.zarr")
    middle = (low + high) / 2
    style = Style(
        window=(low, high), opacity=((low, 0), (middle, 0.02), (high, 0.2)), threshold=middle
    )
    camera = specimen.camera((20, 18), 2, **OBLIQUE)
    for mode in ("slice", "mip", "mean", "iso", "composite"):
        drawn = render(
            specimen.path, *style.arguments, mode=mode, level=0, steps_per_voxel=2, **camera.options
        )
        assert mean_error(drawn, reference.picture(specimen, camera, mode, [style])) < 1, mode
    np.testing.assert_array_equal(
        values(specimen.path, native=True, at="z=7")[0], np.float32(data[7])
    )


@pytest.mark.parametrize("angles", [{}, OBLIQUE])
@pytest.mark.parametrize("mode", ["mip", "minip", "mean", "attenuated-mip", "iso", "composite"])
def test_nan_is_no_data(tmp_path, mode, angles):
    data = np.full((70, 40, 40), np.nan, np.float32)
    data[20:60] = 700
    data[38:41] = np.nan
    specimen = Specimen([Level(data)]).write(tmp_path / "a.zarr", fill=np.nan)
    options = {"mode": mode, "level": 0, **specimen.camera((12, 12), 9, **angles).options}
    assert render(specimen.path, *Style().arguments, **options).min() > 60
    if mode in ("mip", "minip", "mean"):
        np.testing.assert_allclose(values(specimen.path, **options), 700, rtol=1e-5)
        assert np.isnan(values(specimen.path, clip_box="z=0:15", **options)).all()


def test_a_stored_value_beside_nan_or_infinity_is_kept(tmp_path):
    data = np.random.default_rng(2).random((3, 20, 30), np.float32)
    data[0] = data[2] = data[1, ::3, ::4] = np.nan
    data[1, 7, 7], data[1, 11, 13] = np.inf, -np.inf
    path = write_image(tmp_path / "a.zarr", data)
    np.testing.assert_array_equal(values(path, native=True, at="z=1")[0], data[1])
    drawn = render(path, native=True, at="z=1", window=(0, 1))[..., 0]
    np.testing.assert_allclose(drawn, 255 * np.nan_to_num(data[1]).clip(0, 1), atol=0.51)


def test_absent_chunks_hold_the_fill_value(tmp_path):
    level = Level(np.full((32, 32, 32), 90, np.uint8), shape=(96, 96, 96), at=(1, 1, 1))
    path = write_image(tmp_path / "a.zarr", [level], chunks=(32, 32, 32), fill=30)
    for mode, middle in (("mip", 90), ("minip", 30), ("mean", 50)):
        (drawn,) = values(path, mode=mode, native=True)
        np.testing.assert_allclose([drawn[48, 48], drawn[5, 5]], [middle, 30], rtol=1e-5)


@pytest.mark.parametrize(
    "azimuth, elevation",
    [(45, 0), (135, 45), (45, 35.264389682754654), (0, 45), (90, 90), (1e-7, 0), (89.999, -1e-4)],
)
@pytest.mark.parametrize("pixel_size", [1, 0.5, 0.5**0.5])
def test_no_ray_slips_between_bricks(tmp_path, azimuth, elevation, pixel_size):
    """Rays run along brick faces and through their edges and corners."""
    cube = Specimen([Level(np.full((64, 64, 64), 100, np.uint8))]).write(tmp_path / "a.zarr")
    camera = Camera((31.5, 31.5, 31.5), pixel_size, (41, 41), azimuth, elevation)
    for mode in ("slice", "minip"):
        np.testing.assert_allclose(
            values(cube.path, mode=mode, level=0, **camera.options), 100, rtol=1e-6
        )
    style = Style(window=(0, 100), opacity=((0, 0), (100, 0.01)))
    drawn = render(cube.path, *style.arguments, mode="composite", level=0, **camera.options)
    path_length = Rays(cube, camera).length_in_voxels()
    assert np.abs(np.log1p(-(drawn[..., 0] / 255)) / np.log(0.99) - path_length).max() < 1.5


@pytest.mark.parametrize("shape", [(1, 40, 50), (2, 40, 50), (40, 1, 50), (40, 50, 1), (1, 1, 1)])
@pytest.mark.parametrize("mode", ["mip", "mean"])
def test_a_thin_volume_has_no_holes(tmp_path, mode, shape):
    plate = Specimen([Level(np.full(shape, 77, np.uint16))]).write(tmp_path / "a.zarr")
    camera = plate.camera(azimuth=40, elevation=35)
    rays = Rays(plate, camera)
    (drawn,) = values(plate.path, mode=mode, level=0, **camera.options)
    np.testing.assert_allclose(drawn[rays.length_in_voxels() > 1.001], 77, rtol=1e-6)
    assert np.isnan(drawn[~rays.hit]).all()


@pytest.mark.parametrize("zoom", [30, 3000, 3e6])
@pytest.mark.parametrize("mode", MODES)
def test_a_huge_magnification(smooth, mode, zoom):
    camera = smooth.camera((12, 10), zoom, **OBLIQUE)
    style = Style(window=(0, 150 if mode == "minip" else 1000), threshold=300)
    drawn = render(
        smooth.path,
        "--channel",
        0,
        *style.arguments,
        mode=mode,
        steps_per_voxel=8,
        attenuation=0.02,
        **camera.options,
    )
    assert mean_error(drawn, reference.picture(smooth, camera, mode, [style], attenuation=0.02)) < 1


@pytest.mark.parametrize("mode", MODES)
def test_a_view_that_misses_the_data_is_black(smooth, mode):
    assert not render(smooth.path, mode=mode, center="x=1e7,y=-4e9", size=(9, 7), **OBLIQUE).any()


@pytest.mark.parametrize("unit", [1e-9, 1e6])
@pytest.mark.parametrize("mode", MODES)
def test_the_unit_of_length_does_not_matter(tmp_path, smooth, mode, unit):
    scaled = Specimen(smooth.levels, (unit,) * 3).write(tmp_path / "a.zarr")
    one, other = (
        render(s.path, mode=mode, window=(0, 900), **s.camera(**OBLIQUE).options)
        for s in (smooth, scaled)
    )
    assert mean_error(one, 1.0 * other) < 0.5
