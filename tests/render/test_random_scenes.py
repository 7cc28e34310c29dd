"""Seeded random pyramids and views. $ZIGGURAT_SEEDS=FIRST:LAST tries others."""

import os

import numpy as np
import pytest
import reference
from reference import Camera, Rays, Style
from specimens import COLORS, EXACT_LABELS, MODES, PALETTE, confetti, filled, pyramid

from support import render, values

SEEDS = range(*map(int, os.environ.get("ZIGGURAT_SEEDS", "20:44").split(":")))


def random_geometry(random):
    shape = random.choice(
        [1, 2, 7, 31, 32, 33, 64, 65, 90], 3, p=[0.04] * 2 + [0.12] + [0.8 / 6] * 6
    )
    ratios = random.choice([1, 1.5, 2, 2, 2, 2.03, 3], (random.integers(0, 4), 3))
    scales = np.minimum(ratios.cumprod(axis=0), shape)
    share = random.choice([0, 0.5, 1, random.random()])
    voxel = random.choice([1, 1, 0.3604, 0.5, 4], 3) * random.choice([1, 1e-3])
    origin = random.choice([0, -37.3, 5000], 3) * voxel
    # Levels may be rounded down, cropped or shifted, and leave a rim to finer ones.
    shapes = np.ceil(shape / scales) - random.choice([0, 0, 1, 1, 3], scales.shape)
    stray = random.choice([0, 0, 0, 0, 2.3, -1.7], 3) * (shape > 30)
    return pyramid(
        tuple(shape),
        scales,
        lambda s: share * (s - 1) + stray,
        tuple(voxel),
        tuple(origin),
        shapes.clip(1).astype(int).tolist(),
    )


def random_camera(random, specimen, tidy):
    """A tidy one is centred on a voxel or a face, with whole pixels to a voxel."""

    def angle():
        return float(random.choice([0, 0, 90, -90, 180, 45, 30, *random.uniform(-180, 180, 4)]))

    angles = {"azimuth": angle(), "elevation": angle(), "roll": angle() * (random.random() < 0.3)}
    angles["fov"] = random.choice([0, 0, 0, 20, 90])
    camera = specimen.camera((29, 22), random.choice([0.3, 1, 1.5, 4, 20]), **angles)
    if tidy:
        center = specimen.to_world(np.round(specimen.shape() * random.random(3) * 2) / 2 - 0.5)
        pixel_size = random.choice(specimen.voxel) * random.choice([0.5, 1, 2, 4])
        return Camera(tuple(center), pixel_size, camera.size, **angles)
    return camera


def noise(random, dtype):
    def make(x, y, z, level):
        hills = np.sin(x / 7 + 1) * np.cos(y / 9) * np.cos(z / 8) + level / 20
        return (np.maximum(hills, 0) * random.uniform(150, 215, hills.shape)).astype(dtype)

    return make


@pytest.mark.parametrize("seed", SEEDS)
def test_any_scene_is_drawn_and_repeats(tmp_path, devices, seed):
    random = np.random.default_rng(seed)
    geometry = random_geometry(random)
    specimen = filled(geometry, noise(random, random.choice(["u1", "u2", "i2", "f4"])))
    specimen.write(tmp_path / "a.zarr", chunks=tuple(map(int, random.choice([9, 32, 50], 3))))
    confetti(geometry, 0.01).write(specimen.path, labels=True, name="cells")
    for mode in random.choice(MODES, 2):
        camera = random_camera(random, specimen, random.random() < 0.5)
        extras = {
            "labels": "cells",
            "label_surface": random.choice(["lit", "smooth"]),
            "label_outline": 1,
            "level": len(geometry.levels) - 1,
            "shading": True,
            "supersample": 2,
            "interpolation": "nearest",
            "steps_per_voxel": random.choice([0.5, 1.7]),
            "slab": random.uniform(0.2, 30) * max(specimen.voxel),
            "clip_plane": [1, 0.5, 0, np.dot(camera.center, [1, 0.5, 0])],
            "affine": [1, 0, 0.5, -0.5 * camera.center[2], 0, 1, 0, 0, 0, 0, 1, 0],
        }
        options = {name: value for name, value in extras.items() if random.random() < 0.25}
        if "labels" not in options:
            options = {name: value for name, value in options.items() if "label" not in name}
        options |= {"mode": mode, "window": (0, 200), "threshold": 60}
        first = render(specimen.path, **options, **camera.options)
        other = {"threads": 3, "memory": "4M", "device": random.choice(devices)}
        np.testing.assert_array_equal(
            first, render(specimen.path, **other, **options, **camera.options)
        )
        if not camera.fov:
            moved = render(specimen.path, **options, **camera.panned(5, 3).options)
            np.testing.assert_array_equal(first[3:, 5:], moved[:-3, :-5])


@pytest.mark.parametrize("seed", SEEDS)
def test_any_scene_agrees_with_the_reference(tmp_path, seed):
    random = np.random.default_rng([seed, 1])
    geometry = random_geometry(random)
    level = int(random.integers(len(geometry.levels)))
    camera = random_camera(random, geometry, tidy=False).but(size=(15, 12))
    image = filled(geometry, noise(random, "f4")).write(tmp_path / "a.zarr")
    options = {"level": level, **camera.options}

    # A finer level may draw the rim that this one leaves, so only what is within it is compared.
    p = image.from_world(camera.points())
    within = image.inside(p) & image.inside(p, level)
    expected = reference.slice_values(image, camera, level)
    np.testing.assert_allclose(
        values(image.path, **options)[:, within], expected[:, within], atol=0.3
    )

    low, high = (
        image.to_world(image.to_base(u, level)) for u in (-0.499, image.shape(level) - 0.501)
    )
    options |= {"clip_box": {name: f"{a}:{b}" for name, a, b in zip("xyz", low, high)}}
    rays = Rays(image, camera, reference.box_planes(low, high))
    crossed = rays.length_in_voxels(level) > 2
    style = Style(window=(0, 250), opacity=((20, 0), (250, 0.02)))
    drawn = render(image.path, *style.arguments, mode="composite", steps_per_voxel=8, **options)
    error = np.abs(drawn - reference.composite(rays, [style], level=level, count=400)[0])[crossed]
    assert error.sum() <= error.size

    cells = confetti(geometry, 0.05).write(tmp_path / "b.zarr", labels=True, colors=COLORS)
    ids, _ = Rays(cells, camera, reference.box_planes(low, high)).first_label(level)
    drawn = render(cells.path, mode="mip", **EXACT_LABELS, **options)
    assert (drawn != PALETTE[ids]).any(axis=-1).sum() <= 1
