"""The pyramids, volumes and views that the render tests share. Tuples are z, y, x."""

import numpy as np
from reference import Specimen, Style

from support import Level

MODES = ["slice", "mip", "attenuated-mip", "minip", "mean", "iso", "composite"]
STYLES = [Style((255, 128, 0)), Style((0, 127, 255), (50, 900), opacity=((200, 0), (900, 0.1)))]
OBLIQUE = {"azimuth": 33, "elevation": 21}
EXACT_LABELS = {"label_opacity": 1, "label_outline": 0, "label_surface": "flat"}


def pyramid(shape, scales, shift, voxel=(1, 1, 1), origin=(0, 0, 0), shapes=None):
    """Geometry alone: `filled` gives it data. `shift` maps a level's scales to its shifts."""
    levels = [Level(np.broadcast_to(0, shape), (1, 1, 1), (0, 0, 0))]
    for number, scale in enumerate(np.array(scales, float)):
        size = shapes[number] if shapes else np.ceil(shape / scale).astype(int)
        levels.append(Level(np.broadcast_to(0, size), tuple(scale), tuple(shift(scale))))
    return Specimen(levels, voxel, origin)


def averaged(scale):
    return (scale - 1) / 2


def strided(scale):
    return 0 * scale


def offset(scale):
    return scale // 2


def light_sheet(shift):
    shapes = [(76, 194, 305), (76, 96, 152), (76, 47, 76), (76, 23, 38)]
    scales = np.divide((76, 389, 610), shapes)
    return pyramid((76, 389, 610), scales, shift, (2, 0.5, 0.5), shapes=shapes)


def alignment(shift, origin=(0, 0, 0)):
    factors = [(1, 2, 2), (2, 4, 2), (2, 8, 4)]
    return pyramid((32, 96, 128), factors, shift, (2.0, 0.6, 0.4), origin)


def powers(ratio, count):
    return [(ratio**k,) * 3 for k in range(1, count + 1)]


ALIGNMENT = {
    "offset-striding": alignment(offset),
    "plain-striding": alignment(strided),
    "translated": alignment(offset, (3.0, -1.2, 0.8)),
    "block-averaging": alignment(averaged),
}
AWKWARD = {
    "ratio-1.5": pyramid((45, 101, 150), powers(1.5, 4), averaged),
    "ratio-1.6": pyramid((41, 131, 110), powers(1.6, 3), strided),
    "ratio-3": pyramid((40, 110, 205), powers(3, 2), averaged),
    "shifted": pyramid((40, 100, 140), powers(2, 2), lambda s: s * (1.3, -2.6, 3.2)),
    "cropped": pyramid(
        (40, 100, 140),
        powers(2, 2),
        lambda s: s * (0.25, 5.25, 9.25),
        shapes=[(20, 33, 41), (7, 9, 12)],
    ),
    "one-plane": pyramid((1, 150, 301), [(1, 2, 2), (1, 4.1, 4.1)], averaged),
    "one-column": pyramid((70, 90, 1), [(2, 2, 1), (3, 3, 1)], averaged),
}
PYRAMIDS = {
    "light-sheet-strided": light_sheet(strided),
    "light-sheet-averaged": light_sheet(averaged),
    **ALIGNMENT,
    **AWKWARD,
}


def filled(geometry, make):
    """Level k holds make(x, y, z, k), at the level-0 positions of its voxels."""
    levels = []
    for number, level in enumerate(geometry.levels):
        axes = zip(level.data.shape, level.scale, level.shift)
        z, y, x = np.ix_(*(np.arange(n) * scale + shift for n, scale, shift in axes))
        levels.append(Level(make(x, y, z, number), level.scale, level.shift))
    return Specimen(levels, geometry.voxel, geometry.origin)


def blobs(shape, seed, count=9, channels=2):
    """Smooth hills up to about 1000 on a floor that rolls gently, as (c, z, y, x) float64."""
    random = np.random.default_rng(seed)
    z, y, x = np.ix_(*(np.linspace(-1, 1, n) for n in shape))
    data = np.zeros((channels, *shape))
    for channel in data:
        for cz, cy, cx in random.uniform(-0.55, 0.55, (count, 3)):
            squared = (z - cz) ** 2 + (y - cy) ** 2 + (x - cx) ** 2
            channel += np.exp(-squared / random.uniform(0.06, 0.12))
        channel[...] = 900 * np.tanh(channel) + 60 + 30 * np.sin(2 * x + y - z)
    return data


def speckled(shape, seed, channels=2):
    """Blobs under noise, so that any misplaced sample changes a pixel."""
    noise = np.random.default_rng(seed).uniform(0.6, 1.1, (channels, *shape))
    return (blobs(shape, seed, channels=channels) * noise).astype(np.uint16)


PALETTE = np.random.default_rng(0).integers(40, 256, (64, 3)) * (np.arange(64) > 0)[:, None]
COLORS = {i: (*map(int, rgb), 255) for i, rgb in enumerate(PALETTE) if i}


def confetti(geometry, share):
    """Labels in which a `share` of each level's voxels has a random id of the palette."""

    def make(x, y, z, level):
        random, shape = np.random.default_rng(level), np.broadcast(x, y, z).shape
        return random.integers(1, 64, shape, np.uint8) * (random.random(shape) < share)

    return filled(geometry, make)


def mean_error(picture, expected):
    """In levels out of 255, over the pixels where either shows something."""
    lit = (picture > 0).any(axis=-1) | (expected > 0.5).any(axis=-1)
    assert lit.mean() > 0.04
    return np.abs(picture - expected)[lit].mean()


def assert_same(first, second):
    """Bit for bit, and not blank."""
    assert len(np.unique(first)) > 1
    np.testing.assert_array_equal(first, second)


def assert_exact(picture, draw, camera):
    """Each pixel is what `draw` gives it, or gives a point a thousandth of a pixel away."""
    wrong = (picture != draw(camera)).any(axis=-1)
    assert picture.any() and wrong.mean() < 0.005
    for nudge in ((1e-3, 0), (-1e-3, 0), (0, 1e-3), (0, -1e-3)):
        if wrong.any():
            wrong &= (picture != draw(camera.panned(*nudge))).any(axis=-1)
    assert not wrong.any(), np.argwhere(wrong)
