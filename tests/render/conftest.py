from pathlib import Path

import numpy as np
import pytest
from reference import Specimen
from specimens import COLORS, blobs, confetti, speckled

from support import DEVICE, Level, block_pyramid


@pytest.fixture(scope="session")
def devices():
    """Every variant that this CPU runs, or the device that $ZIGGURAT_DEVICE names."""
    flags = Path("/proc/cpuinfo").read_text()
    needs = {"cpu:avx512": "avx512bw", "cpu:avx2": "avx2", "cpu:portable": ""}
    return [name for name, flag in needs.items() if flag in flags] if DEVICE == "cpu" else [DEVICE]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("specimens")


@pytest.fixture(scope="session")
def smooth(folder):
    """Two smooth channels in cubic voxels, several bricks wide."""
    data = blobs((44, 50, 70), 1).round().astype(np.uint16)
    return Specimen(block_pyramid(data, [(2, 2, 2)])).write(folder / "smooth.zarr")


@pytest.fixture(scope="session")
def anisotropic(folder):
    data = blobs((36, 66, 80), 2).astype(np.float32)
    return Specimen([Level(data)], (1.5, 0.5, 0.4), (-7, 3, 11)).write(folder / "anisotropic.zarr")


@pytest.fixture(scope="session")
def grainy(folder):
    """Two noisy channels on three levels, with the sparse labels "cells"."""
    levels = block_pyramid(speckled((48, 90, 110), 3), [(1, 2, 2), (2, 4, 4)])
    specimen = Specimen(levels, (1.3, 0.7, 0.7)).write(folder / "grainy.zarr")
    grid = [
        Level(level.data[0], level.scale[-3:] or (1, 1, 1), level.shift[-3:] or (0, 0, 0))
        for level in levels
    ]
    cells = confetti(Specimen(grid, specimen.voxel), 0.004)
    cells.write(specimen.path, labels=True, name="cells", colors=COLORS)
    return specimen
