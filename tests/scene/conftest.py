import numpy as np
import pytest

from support import block_pyramid, write_image, write_labels


@pytest.fixture(scope="session")
def series(tmp_path_factory):
    """t, c, z, y, x of 4 x 3 x 8 x 24 x 32, where a voxel is 1000 t + 100 c + z; and labels
    `cells`, whose id at time t is t + 1 on the left and 2^64 - 1 on the right."""
    path = tmp_path_factory.mktemp("stores") / "series.zarr"
    t, c, z, _, _ = np.indices((4, 3, 8, 24, 32))
    channels = [
        {"label": "DAPI", "color": "0000FF", "window": {"start": 0, "end": 400}},
        {"label": "GFP", "color": "00FF00", "window": {"start": 50, "end": 450}},
        {"label": "spare", "active": False},
    ]
    data = block_pyramid((1000 * t + 100 * c + z).astype("u2"), [(2, 2)])
    write_image(path, data, voxel=(30, 1, 2, 0.5, 0.5), omero={"channels": channels})
    ids = (t[:, 0] + 1).astype("u8")
    ids[..., 16:] = 2**64 - 1
    write_labels(path, ids, name="cells", axes="tzyx", voxel=(30, 2, 0.5, 0.5))
    return path
