"""Memory follows the budget, and work follows the view."""

import numpy as np
import pytest
from specimens import OBLIQUE, assert_same, speckled

from support import Level, fails, peak_memory, read_picture, render, stats, write_image

MIB = 1 << 20


@pytest.fixture(scope="module")
def large(folder):
    """256 MiB."""
    data = np.tile(speckled((64, 128, 128), 8, channels=1)[0], (8, 4, 4))
    return write_image(folder / "large.zarr", data, chunks=(64, 64, 64))


@pytest.mark.unsanitized
@pytest.mark.parametrize("mode", ["mip", "mean", "iso", "composite"])
def test_a_volume_larger_than_the_budget(large, tmp_path, mode):
    options = {
        "mode": mode,
        "level": 0,
        "size": (256, 256),
        "threshold": 950,
        "opacity": "500:0,1000:0.02",
        "device": "cpu",
        **OBLIQUE,
    }
    assert (
        peak_memory("render", large, "-o", tmp_path / "a.png", memory="64M", **options) < 112 * MIB
    )
    assert_same(read_picture(tmp_path / "a.png"), render(large, memory="2G", **options))


@pytest.fixture(scope="module")
def vast(folder):
    """100,000 x 100,000 x 10,000 voxels, empty but for one chunk near the middle of each level."""
    levels = []
    for scale in 2 ** np.arange(12):
        shape = tuple(-(-n // int(scale)) for n in (10_000, 100_000, 100_000))
        chunk = np.full([min(n, 64) for n in shape], 200, np.uint8)
        levels.append(
            Level(
                chunk, (scale,) * 3, ((scale - 1) / 2,) * 3, shape, tuple(n // 128 for n in shape)
            )
        )
    return write_image(folder / "vast.zarr", levels, chunks=(64, 64, 64))


@pytest.mark.parametrize("mode", ["slice", "mip", "composite"])
@pytest.mark.parametrize("angles", [{}, {"azimuth": 90}, OBLIQUE, {"fov": 40, **OBLIQUE}])
def test_work_follows_the_view_in_a_vast_store(vast, mode, angles):
    options = {"mode": mode, "size": (400, 300), "window": (0, 200), **angles}
    counts = stats(vast, **options)
    assert 0 < counts["chunks_read"] + counts["chunks_absent"] < 3000
    assert render(vast, **options).any()


@pytest.mark.parametrize("options", [{}, OBLIQUE, {"mode": "mip", "slab": 100, **OBLIQUE}])
def test_a_close_view_of_a_vast_store_reads_its_surroundings(vast, options):
    view = {
        "size": (100, 100),
        "pixel_size": 1,
        "window": (0, 200),
        "center": "x=50016,y=50016,z=5024",
    }
    counts = stats(vast, **view, **options)
    assert counts["chunks_read"] + counts["chunks_absent"] < 200
    assert render(vast, **view, **options)[50, 50, 0] == 255


def test_a_budget_too_small_for_the_picture_is_refused(grainy):
    assert "memory" in fails(grainy.path, mode="mip", size=(8000, 8000), memory="4M")
