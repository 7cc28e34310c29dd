"""A small store with every kind of content, and a viewer on it."""

import numpy as np
import pytest
from viewer_support import BIG_ID, HOSTILE_NAME

from bench.viewer_client import viewing
from support import block_pyramid, write_image, write_labels


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """4 time points, 2 channels, 12 x 192 x 256 voxels of 2 x 0.5 x 0.5 um, and labels."""
    path = tmp_path_factory.mktemp("viewer") / "it's a store.ome.zarr"
    t, c, z, y, x = np.ogrid[:4, :2, :12, :192, :256]
    waves = 300 * np.sin(x / 9 + z + 2 * c) * np.cos(y / 7 + t)
    data = (1000 + 100 * t + 10 * z + waves).astype(np.uint16)
    window = {"start": 500, "end": 1800, "min": 0, "max": 65535}
    channels = [
        {"label": label, "color": color, "active": True, "window": window}
        for label, color in (("nuclei", "00FF00"), (HOSTILE_NAME, "FF00FF"))
    ]
    pyramid = block_pyramid(data, [(2, 2), (4, 4)])
    write_image(path, pyramid, voxel=(2, 0.5, 0.5), omero={"channels": channels})
    ids = np.zeros(data.shape[2:], np.uint64)
    ids[:, 76:116, 108:148] = BIG_ID
    ids[:, 20:60, 20:60] = 7
    write_labels(path, ids, name="cells", voxel=(2, 0.5, 0.5))
    return path


@pytest.fixture(scope="session")
def viewer(store):
    with viewing(store) as running:
        yield running
