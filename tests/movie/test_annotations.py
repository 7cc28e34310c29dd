"""What is written over a picture."""

import numpy as np
import pytest

from support import render, run, write_image

DARK = {"size": (400, 300), "window": (0, 255)}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return write_image(
        tmp_path_factory.mktemp("notes") / "a.zarr", np.zeros((3, 1, 1, 8, 8), np.uint8)
    )


@pytest.mark.parametrize(("pixel_size", "length"), [(1, 100), (0.8, 50), (0.003, 0.2), (25, 2000)])
def test_the_scale_bar_has_its_true_length(store, pixel_size, length):
    white = (render(store, pixel_size=pixel_size, scale_bar=True, **DARK) == 255).all(axis=2)
    assert abs(white.sum(axis=1).max() - length / pixel_size) <= 0.5
    assert not white[:250].any()


def test_the_timestamp_follows_the_time(store):
    first, second = (render(store, at={"t": t}, timestamp=True, **DARK) for t in (0, 1))
    assert (first != second).any()
    assert not first[30:].any()


def test_a_timestamp_without_time_is_pointed_out(tmp_path):
    flat = write_image(tmp_path / "a.zarr", np.zeros((8, 8), np.uint8))
    assert "no time axis" in run("render", flat, "-o", tmp_path / "a.png", timestamp=True).stderr


def test_annotations_fit_any_picture(store):
    assert render(store, size=(1, 1), scale_bar=True, timestamp=True).shape == (1, 1, 3)
