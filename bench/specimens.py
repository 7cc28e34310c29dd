"""Synthetic fluorescence images, as photon counts from about 100 to 4000."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

Array = NDArray[Any]
Shape = tuple[int, ...]


def logistic(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(x / 2)


def clouds(random: Generator, shape: Shape, *layers: tuple[float, float]) -> Array:
    """Tiling noise of unit variance, blurred by a sum of (sigma, weight) Gaussians."""
    spectrum = fft.rfftn(random.standard_normal(shape, np.float32), workers=-1)
    axes = [fft.fftfreq(n)[:kept].astype(np.float32) for n, kept in zip(shape, spectrum.shape)]
    rest = sum(np.square(axis) for axis in np.meshgrid(*axes[1:], indexing="ij", sparse=True))
    for plane, frequency in zip(spectrum, axes[0]):
        falloff = -2 * np.pi**2 * (rest + frequency**2)
        plane *= sum(w * s ** (len(shape) / 2) * np.exp(falloff * s * s) for s, w in layers)
    spectrum.flat[0] = 0
    field = fft.irfftn(spectrum, shape, workers=-1, overwrite_x=True)
    return field / field.std()


def photographed(random: Generator, light: Array) -> Array:
    """With a background of 100 and shot noise."""
    counts = np.empty(light.shape, np.uint16)
    for out, part in zip(counts, light):
        noise = random.standard_normal(part.shape, np.float32)
        out[...] = 100.5 + part + noise * np.sqrt(100 + part)
    return counts


def spaced_points(random: Generator, count: int, inner: float, outer: float, gap: float) -> Array:
    """Darts thrown at a spherical shell, each kept if it lands `gap` from the others."""
    points, kept = np.empty((count, 3)), 0
    for dart in random.uniform(-outer, outer, (300 * count, 3)):
        in_shell = inner**2 <= dart @ dart <= outer**2
        if in_shell and np.all(np.square(points[:kept] - dart).sum(axis=1) > gap**2):
            points[kept] = dart
            kept += 1
            if kept == count:
                break
    return points[:kept]


def nuclei(random: Generator, shape: Shape) -> tuple[Array, Array]:
    """3000 nuclei, most of them in a faint shell, stretched to fill `shape`; and their labels."""
    z, y, x = axes = [np.linspace(-256, 256, n, False, dtype=np.float32) for n in shape]
    light, ids = np.empty(shape, np.float32), np.zeros(shape, np.uint32)
    for plane, depth in zip(light, z):
        from_shell = np.sqrt(x**2 + y[:, None] ** 2 + depth**2) - 210
        plane[...] = 120 * np.exp(-np.square(np.clip(from_shell / 18, -5, 5)))
    grain = 1 + 0.15 * clouds(random, (64, 64, 64), (1.2, 1))
    shell, core = spaced_points(random, 2200, 192, 228, 17), spaced_points(random, 800, 0, 175, 19)
    for number, centre in enumerate([*shell, *core], 1):
        near = [np.flatnonzero(abs(axis - at) <= 14) for axis, at in zip(axes, centre)]
        box = np.ix_(*near)
        offsets = np.stack(np.broadcast_arrays(*(a[i] for a, i in zip(axes, box))), -1) - centre
        rotation = np.linalg.svd(random.standard_normal((3, 3)))[0]
        distance = np.linalg.norm(offsets @ rotation / random.uniform(5, 9.5, 3), axis=-1)
        glow = grain[tuple(i % 64 for i in box)] * logistic(14 * (1 - distance))
        glow *= random.uniform(1500, 4000) / glow.max(initial=1)
        ids[box] = np.where((distance < 1) & (glow > light[box]), number, ids[box])
        light[box] = np.maximum(light[box], glow)
    return photographed(random, light), ids


def dense(random: Generator, shape: Shape) -> Array:
    """Tissue with no empty space."""
    texture = clouds(random, shape, (2.5, 0.6), (7, 1), (20, 0.6))
    return photographed(random, 200 + 3600 * logistic(texture - 1.2))


def slide(random: Generator, shape: Shape, channel: int) -> Array:
    """Cells in tissue whose density varies slowly. The sides are multiples of 2048."""
    cells = logistic(3 * clouds(random, (2048, 2048), ((5, 3, 9)[channel % 3], 1), (1.5, 0.25)) - 2)
    tissue = logistic(2 * clouds(random, (shape[0] // 16, shape[1] // 16), (6, 0.6), (40, 1)))
    light = np.kron(3600 * tissue, np.ones((16, 16), np.float32))
    light.reshape(-1, 2048, shape[1] // 2048, 2048)[...] *= cells[:, None]
    return photographed(random, light)
