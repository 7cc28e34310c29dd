"""Label images, in 2D and 3D."""

import itertools

import numpy as np
import pytest
import reference
from reference import Camera, Rays, Specimen, Style, slice_values
from specimens import (
    COLORS,
    EXACT_LABELS,
    MODES,
    OBLIQUE,
    PALETTE,
    assert_exact,
    assert_same,
    confetti,
    mean_error,
    pyramid,
)

from support import Level, frames, pick, render, run, write_image, write_labels

BIG_IDS = [2**24, 2**24 + 1, 2**53, 2**53 + 1, 2**63, 2**64 - 2, 2**64 - 1]


def flat_ids(cells, camera, level=0):
    return np.nan_to_num(slice_values(cells, camera, level, nearest=True)[0]).astype(int)


@pytest.fixture(scope="module")
def boxes(folder):
    """Ids 1 and 2 side by side, and 3 behind 1."""
    ids = np.zeros((48, 40, 60), np.uint16)
    ids[8:20, 10:30, 10:30], ids[8:20, 10:30, 30:50], ids[30:40, 14:26, 14:26] = 1, 2, 3
    return Specimen([Level(ids)]).write(folder / "boxes.zarr", labels=True, colors=COLORS)


FACING = Camera((29.5, 19.5, 12), 0.5, (120, 80))  # two pixels to a voxel of `boxes`


@pytest.mark.parametrize("level", [0, 1, 2])
def test_2d_labels_on_a_shifted_non_integer_pyramid(tmp_path, level):
    geometry = pyramid(
        (1, 389, 610), [(1, 1.6, 1.7), (1, 4.05, 3.3)], lambda s: (s - 1) * (0, 0.83, 0.31)
    )
    cells = confetti(geometry, 0.9)
    planes = [Level(each.data[0], each.scale[1:], each.shift[1:]) for each in cells.levels]
    path = write_labels(tmp_path / "a.zarr", planes, colors=COLORS)
    camera = Camera((304.31, 193.77, 0), 0.9371, (640, 410))
    drawn = render(path, level=level, **EXACT_LABELS, **camera.options)
    assert_exact(drawn, lambda view: PALETTE[flat_ids(cells, view, level)], camera)


@pytest.mark.parametrize(
    "angles",
    [OBLIQUE, {"azimuth": 225, "elevation": -45}, {"elevation": 90}, {"fov": 60, **OBLIQUE}],
)
def test_3d_labels_are_exact_voxel_faces(tmp_path, angles):
    cells = confetti(pyramid((40, 70, 75), [], None, (2, 0.6, 0.9)), 0.02)
    cells.write(tmp_path / "a.zarr", labels=True, colors=COLORS)
    camera = cells.camera(zoom=1.5, **angles)
    drawn = render(cells.path, mode="iso", **EXACT_LABELS, **camera.options)
    assert_exact(drawn, lambda view: PALETTE[next(Rays(cells, view).first_label())], camera)
    drawn = render(cells.path, **EXACT_LABELS, **camera.options)
    assert_exact(drawn, lambda view: PALETTE[flat_ids(cells, view)], camera)


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_labels_are_never_blended(grainy, mode):
    palette = {tuple(color) for color in PALETTE}
    for zoom in (0.3, 0.7, 1, 1.6, 2.3):
        camera = grainy.camera((60, 50), zoom, **OBLIQUE)
        drawn = render(grainy.path / "labels/cells", mode=mode, **EXACT_LABELS, **camera.options)
        assert set(map(tuple, drawn.reshape(-1, 3))) <= palette


@pytest.mark.parametrize("mode", MODES[2:])
def test_a_label_source_is_labels_in_every_mode(boxes, mode):
    view = boxes.camera(**OBLIQUE).options
    assert_same(render(boxes.path, mode=mode, **view), render(boxes.path, mode="mip", **view))


@pytest.mark.parametrize("at", [(31, 32, 31), (0, 63, 32), (13, 20, 45)])
def test_a_one_voxel_label_is_found_from_every_direction(tmp_path, at):
    ids = np.zeros((64, 64, 64), np.uint32)
    ids[at] = 7
    cells = Specimen([Level(ids)], (2, 0.5, 0.5)).write(
        tmp_path / "a.zarr", labels=True, colors=COLORS
    )
    camera = Camera(tuple(cells.to_world(np.array(at[::-1]))), 0.45, (5, 5))
    for elevation in (-90, -45, 0, 13, 35.264389682754654):
        view = camera.but(elevation=elevation).options
        orbit = frames(cells.path, mode="mip", count=24, orbit=360, **EXACT_LABELS, **view)
        assert (np.array(orbit)[:, 2, 2] == PALETTE[7]).all()


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_ids_beyond_floats_survive(tmp_path, mode):
    ids = np.array(BIG_IDS, np.uint64).reshape(1, 1, -1).repeat(3, 0)
    plain = write_labels(tmp_path / "a.zarr", ids)
    colored = write_labels(tmp_path / "b.zarr", ids, colors=dict(zip(BIG_IDS, COLORS.values())))
    view = {"mode": mode, "native": True, **EXACT_LABELS}
    assert len(np.unique(render(plain, **view)[0], axis=0)) == len(BIG_IDS)
    np.testing.assert_array_equal(render(colored, **view)[0], PALETTE[1 : len(BIG_IDS) + 1])
    for column, wanted in enumerate(BIG_IDS):
        assert [*pick(plain, pixel=(column, 0), **view)["labels"].values()] == [str(wanted)]
        assert np.flatnonzero(render(plain, label_only=wanted, **view).any(axis=2)) == [column]


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "<i2", "<u4", "<i4", "<u8", "<i8"])
def test_every_integer_type(tmp_path, dtype):
    limits = np.iinfo(dtype)
    ids = np.array([[[5, limits.max, limits.min]]] * 2, dtype)
    path = write_labels(tmp_path / "a.zarr", ids)
    usual = write_labels(tmp_path / "b.zarr", np.full(ids.shape, 5, np.uint16))
    for mode in ("slice", "mip"):
        view = {"mode": mode, "native": True, **EXACT_LABELS}
        assert (render(path, **view)[0, 0] == render(usual, **view)[0, 0]).all()
        for column in (1, 2):
            found = pick(path, pixel=(column, 0), **view)["labels"]
            assert [*found.values()] == [str(ids[0, 0, column])]


def test_automatic_colours_are_visible_and_well_apart(tmp_path):
    path = write_labels(tmp_path / "a.zarr", np.arange(1, 1001, dtype=np.uint32)[None])
    colors = render(path, native=True, **EXACT_LABELS)[0].astype(float)
    assert colors.max(axis=1).min() > 100
    assert np.linalg.norm(np.diff(colors, axis=0), axis=1).min() > 50
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(colors[:12], 2)) > 25
    assert len(np.unique(colors, axis=0)) > 950


@pytest.mark.parametrize("mode", ["slice", "mip"])
@pytest.mark.parametrize("width", [1, 3])
def test_an_outline_lies_inside_each_label(boxes, mode, width):
    options = {**EXACT_LABELS, "label_opacity": 0, "label_outline": width}
    drawn = render(boxes.path, mode=mode, label_only=[1, 2], **options, **FACING.options)
    ids = flat_ids(boxes, FACING)
    ids[20 + width : 60 - width, 20 + width : 60 - width] = 0
    ids[20 + width : 60 - width, 60 + width : 100 - width] = 0
    np.testing.assert_array_equal(drawn, PALETTE[ids])


def test_the_edge_of_the_picture_is_no_outline(boxes):
    view = FACING.but(center=(20, 20, 12), size=(10, 10)).options
    assert not render(boxes.path, label_opacity=0, label_outline=2, **view).any()


def test_only_reveals_what_hidden_labels_covered(boxes):
    drawn = render(boxes.path, mode="mip", label_only=[2, 3], **EXACT_LABELS, **FACING.options)
    expected, _ = Rays(boxes, FACING).first_label(shown=[2, 3])
    assert set(expected.flat) == {0, 2, 3}
    np.testing.assert_array_equal(drawn, PALETTE[expected])


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_highlight_dims_the_others(boxes, mode):
    drawn = render(boxes.path, mode=mode, label_highlight=2, **EXACT_LABELS, **FACING.options)
    assert (drawn[40, 80] == PALETTE[2]).all()
    assert 0 < drawn[22, 22].sum() < 0.6 * PALETTE[1].sum()


@pytest.mark.parametrize("mode", ["slice", "mip"])
@pytest.mark.parametrize("in_group", [True, False])
def test_a_fill_is_mixed_over_an_image_on_another_grid(tmp_path, boxes, mode, in_group):
    path = write_image(
        tmp_path / "a.zarr",
        np.full((16, 20, 15), 100, np.uint8),
        voxel=(3, 2, 4),
        origin=(1, 0.5, 1.5),
    )
    write_labels(path, boxes.levels, name="boxes", colors=COLORS)
    options = {**EXACT_LABELS, "label_opacity": 0.25, "label_only": [1, 2], "window": (0, 255)}
    drawn = render(
        path,
        "--labels",
        "boxes" if in_group else boxes.path,
        mode=mode,
        **options,
        **FACING.options,
    )
    ids = flat_ids(boxes, FACING)
    expected = np.where(ids[..., None], 75 + 0.25 * PALETTE[ids], 100)
    if mode == "mip":  # the image in front of the label is not covered by it
        expected = np.maximum(expected, 100)
    assert np.abs(drawn - expected).max() <= 1


def test_two_label_images_at_once(tmp_path, boxes):
    ids = np.zeros((48, 40, 60), np.uint8)
    ids[2:5, 5:15, 5:15] = ids[22:25, 25:35, 45:55] = 9
    other = write_labels(tmp_path / "other.zarr", ids, colors=COLORS)
    drawn = render(boxes.path, mode="mip", labels=other, **FACING.options, **EXACT_LABELS)
    # The options after --labels apply to that layer alone.
    alone = render(boxes.path, mode="mip", **FACING.options)
    assert (drawn[24, 24] == PALETTE[9]).all() and (drawn[66, 106] == PALETTE[9]).all()
    assert (drawn[54, 94] == alone[54, 94]).all()


def test_lit_faces_differ_by_side_and_smooth_ones_hide_the_voxels(tmp_path):
    z, y, x = np.ogrid[-16:17, -16:17, -16:17]
    ball = Specimen([Level(np.uint8(x * x + y * y + z * z < 14**2))])
    ball.write(tmp_path / "a.zarr", labels=True, colors={1: (200, 200, 200, 255)})
    view = {
        "mode": "mip",
        "label_opacity": 1,
        **Camera((16, 16, 16), 0.25, (64, 64), **OBLIQUE).options,
    }
    flat, lit, smooth = (
        render(ball.path, label_surface=s, **view)[..., 0] * 1.0 for s in ("flat", "lit", "smooth")
    )
    assert (flat == 200).all()
    assert np.ptp(lit) > 30 and np.ptp(smooth) > 30 and smooth.min() > 20
    assert np.abs(np.diff(smooth)).max() < np.abs(np.diff(lit)).max() / 2


@pytest.mark.parametrize("mode", ["iso", "composite"])
@pytest.mark.parametrize("angles", [OBLIQUE, {"azimuth": 190, "fov": 40}])
def test_labels_and_image_are_combined_in_depth(smooth, boxes, mode, angles):
    style, camera = Style(threshold=600), smooth.camera((40, 32), 1.6, **angles)
    arguments = ["--channel", 0, *style.arguments, "--labels", boxes.path]
    options = {"mode": mode, "level": 0, "steps_per_voxel": 4, **camera.options}
    drawn = render(smooth.path, *arguments, **EXACT_LABELS, **options)
    ids, depth = Rays(boxes, camera).first_label()
    rays = Rays(smooth, camera)
    if mode == "iso":
        surface = rays.surface(style.threshold)
        hidden = (surface < depth) | (ids == 0)
        assert (hidden & (ids > 0)).any() and (~hidden & np.isfinite(surface)).any()
        expected = np.where(
            hidden[..., None], render(smooth.path, *arguments[:-2], **options), PALETTE[ids]
        )
    else:
        rays.leave = np.where(ids, np.clip(depth, rays.enter, rays.leave), rays.leave)
        glow, clear = reference.composite(rays, [style])
        expected = glow + clear[..., None] * PALETTE[ids]
    assert mean_error(drawn, expected) < 1


def test_clipping_cuts_labels_open(boxes):
    camera = boxes.camera(zoom=1.5, **OBLIQUE)
    planes = [((-0.2, 0.1, -1), -18.3)]
    drawn = render(
        boxes.path, mode="mip", clip_plane="-0.2,0.1,-1,-18.3", **EXACT_LABELS, **camera.options
    )
    assert_exact(drawn, lambda view: PALETTE[next(Rays(boxes, view, planes).first_label())], camera)


@pytest.mark.parametrize("surface", ["lit", "smooth"])
@pytest.mark.parametrize("clip", [None, "z=9.3:"])
def test_a_cut_face_is_lit_evenly(tmp_path, surface, clip):
    """Where a label meets the end of the volume, or a clipping plane."""
    ids = np.zeros((30, 60, 60), np.uint8)
    ids[:20, 5:55, 5:55] = 1
    path = write_labels(tmp_path / "a.zarr", ids, voxel=(0.9, 0.7, 0.7))
    view = Camera((21, 21, 9.3 if clip else 0), 0.3, (40, 40), **OBLIQUE).options
    drawn = render(path, mode="mip", label_surface=surface, clip_box=clip, **view)
    assert drawn.any() and np.ptp(drawn, axis=(0, 1)).max() <= 1


def test_a_movie_of_labels_has_no_data_values(grainy, tmp_path):
    source, output = grainy.path / "labels" / "cells", tmp_path / "frames" / "%d.npy"
    done = run("movie", source, "-o", output, orbit=10, frames=2, status=2)
    assert "need an image channel" in done.stderr
    assert not list(output.parent.glob("*.npy"))
