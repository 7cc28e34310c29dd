"""Every level is drawn where its metadata puts it."""

import numpy as np
import pytest
from reference import Camera, Rays, Specimen, box_planes, slice_positions, slice_values
from specimens import (
    ALIGNMENT,
    AWKWARD,
    COLORS,
    EXACT_LABELS,
    OBLIQUE,
    PALETTE,
    PYRAMIDS,
    assert_exact,
    confetti,
    filled,
)

from support import Level, frames, render, values, write_image

TOLERANCE = 0.02  # level-0 voxels
GAIN = 72  # counts for each level-0 voxel
MARK = 3  # each level's ramp starts this many voxels higher, which tells which level was drawn
SIZE = (61, 53)


class Ramps:
    """Three linear ramps. Two are constant along each of two oblique views, so a projection of them
    does not depend on where its samples fall."""

    def __init__(self, geometry, path):
        first = geometry.camera(SIZE, **OBLIQUE)
        self.cameras = [first, first.but(azimuth=first.azimuth + 90)]
        a, b = (np.linalg.solve(geometry.linear, camera.axes[2]) for camera in self.cameras)
        both = np.cross(a, b)
        slopes = np.array([np.cross(a, both), both, np.cross(b, both)])
        self.slopes = slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
        self.starts = 450 - self.slopes @ (geometry.shape() / 2)
        self.specimen = filled(geometry, self.counts).write(path, chunks=(1, 32, 100, 160))

    def counts(self, x, y, z, level):
        data = np.empty((3, *np.broadcast(x, y, z).shape), np.uint16)
        for channel, (sx, sy, sz), start in zip(data, self.slopes, self.starts):
            plane = GAIN * (sx * x[0] + sy * y[0] + start + MARK * level) + 0.5
            for out, height in zip(channel, z.flat):
                out[...] = plane + GAIN * sz * height
        return data

    def errors(self, drawn, p, level):
        """How far from p, along each ramp, the values that were drawn belong."""
        return np.abs(
            np.moveaxis(drawn, 0, -1) / GAIN - MARK * level - self.starts - p @ self.slopes.T
        )

    def linear_box(self, level):
        """Between the outer voxel centres; an axis of one voxel has only its centre."""
        low, high = (self.specimen.to_base(u, level) for u in (0, self.specimen.shape(level) - 1))
        return np.maximum(low, 0), np.minimum(high, self.specimen.shape() - 1)

    def check_slice(self, drawn, camera, level):
        p, inside = slice_positions(self.specimen, camera, level)
        p = np.where(self.specimen.shape() == 1, 0, p)
        linear = inside & self.specimen.inside(p, level, -1e-9) & self.specimen.inside(p, 0, -1e-9)
        assert linear.any()
        assert self.errors(drawn, p, level)[linear].max() < TOLERANCE
        assert (np.isnan(drawn[0]) == inside).sum() <= 1


@pytest.fixture(scope="module", params=PYRAMIDS)
def ramps(request, tmp_path_factory):
    return Ramps(PYRAMIDS[request.param], tmp_path_factory.mktemp("ramps") / "ramps.zarr")


def check_slices(ramps, level, device):
    specimen = ramps.specimen
    low, high = ramps.linear_box(level)
    middle = tuple(specimen.to_world(0.47 * low + 0.53 * high))
    angles = {"azimuth": 90} if specimen.shape()[0] == 1 else {}
    facing = specimen.camera(SIZE, **angles).but(center=middle)
    drawn = values(specimen.path, level=level, device=device, **facing.options)
    ramps.check_slice(drawn, facing, level)
    if specimen.shape().min() > 1:
        oblique = ramps.cameras[0].but(center=middle)
        drawn = values(specimen.path, level=level, device=device, **oblique.options)
        ramps.check_slice(drawn, oblique, level)


def check_projections(ramps, level, device):
    specimen = ramps.specimen
    low, high = map(specimen.to_world, ramps.linear_box(level))
    box = {name: f"{a}:{b}" for name, a, b in zip("xyz", low, high)}
    options = {"level": level, "device": device, "clip_box": box, **ramps.cameras[0].options}
    pair = frames(specimen.path, mode="mip", count=2, orbit=180, suffix="npy", **options)
    for drawn, camera, constant in zip(pair, ramps.cameras, (np.s_[:2], np.s_[1:]), strict=True):
        crossed = Rays(specimen, camera, box_planes(low, high)).length_in_voxels(level) > 1.01
        errors = ramps.errors(drawn, specimen.from_world(camera.points()), level)
        assert errors[crossed][:, constant].max() < TOLERANCE


def check_flat_projection(ramps, level, device):
    """A volume of one plane, seen through that plane."""
    angles = {"azimuth": 90} if ramps.specimen.shape()[0] == 1 else {}
    camera = ramps.specimen.camera(SIZE, **angles)
    drawn = values(ramps.specimen.path, mode="mip", level=level, device=device, **camera.options)
    ramps.check_slice(drawn, camera, level)


@pytest.mark.unsanitized
def test_a_ramp_comes_back_from_every_level_on_every_variant(ramps, devices):
    check_3d = check_projections if ramps.specimen.shape().min() > 1 else check_flat_projection
    for level in range(len(ramps.specimen.levels)):
        for device in devices:
            check_slices(ramps, level, device)
            check_3d(ramps, level, device)


@pytest.mark.parametrize("mode", ["slice", "mip"])
@pytest.mark.parametrize("name", ["cropped", "shifted"])
def test_a_finer_level_draws_what_a_level_does_not_cover(tmp_path, name, mode):
    specimen = filled(
        AWKWARD[name], lambda x, y, z, level: np.float32(0 * (y + z) + x + 1000 * level)
    )
    specimen.write(tmp_path / "a.zarr")
    camera = specimen.camera((150, 110))
    (drawn,) = values(specimen.path, mode=mode, level=2, slab=6, **camera.options)
    p = specimen.from_world(camera.points())
    assert np.isfinite(drawn[specimen.inside(p)]).all()
    left, seen = specimen.inside(p, 0, 0), set()
    for level in (2, 1, 0):
        covered = left & specimen.inside(p, level, 0)
        np.testing.assert_allclose(drawn[covered] - 1000 * level, p[covered, 0], atol=TOLERANCE)
        left &= ~specimen.inside(p, level, -1.5)
        seen |= {level} if covered.any() else set()
    assert {0, 2} <= seen


@pytest.mark.parametrize("name", [*ALIGNMENT, "ratio-1.5", "ratio-1.6"])
def test_labels_sit_where_their_transform_says(tmp_path, name):
    cells = confetti(PYRAMIDS[name], 0.08).write(tmp_path / "a.zarr", labels=True, colors=COLORS)
    for level in range(len(cells.levels)):

        def flat(camera, level=level):
            return PALETTE[np.nan_to_num(slice_values(cells, camera, level, True)[0]).astype(int)]

        def solid(camera, level=level):
            return PALETTE[next(Rays(cells, camera).first_label(level))]

        for mode, draw, camera in (
            ("slice", flat, cells.camera((90, 80))),
            ("slice", flat, cells.camera((60, 50), azimuth=90)),
            ("mip", solid, cells.camera((24, 20), **OBLIQUE)),
        ):
            drawn = render(cells.path, mode=mode, level=level, **EXACT_LABELS, **camera.options)
            assert_exact(drawn, draw, camera)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_native_is_the_stored_plane(grainy, level):
    drawn = values(grainy.path, native=True, level=level, at="z=20")
    plane = 20 // grainy.levels[level].scale[-3] if level else 20
    np.testing.assert_array_equal(drawn, grainy.levels[level].data[:, plane])


@pytest.mark.parametrize(
    "plane, angles", [("xy", {}), ("xz", {"elevation": -90}), ("yz", {"azimuth": -90})]
)
def test_an_axis_aligned_slice_shows_the_nearest_stored_plane(grainy, plane, angles):
    camera = grainy.camera(**angles)
    drawn = values(grainy.path, level=0, **camera.options)
    np.testing.assert_allclose(drawn, slice_values(grainy, camera), atol=0.1)
    frame = {key: camera.options[key] for key in ("center", "pixel_size", "size")}
    named = values(grainy.path, level=0, plane=plane, **frame)
    np.testing.assert_array_equal(named, drawn)


@pytest.mark.parametrize("mode", ["slice", "mip", "mean"])
def test_a_2d_source_ignores_z(tmp_path, mode):
    data = np.random.default_rng(1).integers(0, 999, (1, 300, 280)).astype(np.uint16)
    path = write_image(tmp_path / "a.zarr", data[0])
    camera = Camera((140.3, 150.1, 0), 0.83, (400, 380))
    drawn = values(path, mode=mode, **camera.but(center=(140.3, 150.1, 77)).options)
    np.testing.assert_allclose(drawn, slice_values(Specimen([Level(data)]), camera), atol=0.1)
