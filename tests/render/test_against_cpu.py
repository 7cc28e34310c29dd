"""Another device's pictures and picks, beside the CPU's."""

import numpy as np
import pytest
from specimens import MODES, OBLIQUE

from support import DEVICE, pick, render

pytestmark = pytest.mark.skipif(DEVICE == "cpu", reason="$ZIGGURAT_DEVICE names no other device")

WAYS = {
    "plain": {"level": 0},
    "blended": {"lod_bias": 1.7, "gamma": 0.7, "shading": True},
    "perspective": {"fov": 40, "lod_bias": 1.5, "color": "viridis"},
    "labelled": {"labels": "cells", "interpolation": "nearest", "label_surface": "smooth"},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mode", MODES)
def test_pictures_agree_with_the_cpu(grainy, mode, way):
    view = {"mode": mode, "size": (120, 90), **OBLIQUE, **WAYS[way]}
    drawn, expected = render(grainy.path, **view), render(grainy.path, device="cpu", **view)
    assert expected.any()
    assert (np.abs(drawn.astype(int) - expected).max(axis=2) <= 1).mean() >= 0.999


@pytest.mark.parametrize("mode", MODES)
def test_picks_are_the_cpus(grainy, mode):
    for pixel in ((60, 45), (47, 52)):
        view = {"mode": mode, "size": (120, 90), "labels": "cells", "pixel": pixel, **OBLIQUE}
        assert pick(grainy.path, **view) == pick(grainy.path, device="cpu", **view)
