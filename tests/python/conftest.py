"""The package is imported from build/python, here and in every process that a test starts."""

import os

import numpy as np
import pytest

from support import DEVICE, ROOT, block_pyramid, write_image, write_labels


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "python":
            item.add_marker(pytest.mark.unsanitized)


@pytest.fixture(scope="package", autouse=True)
def package_on_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "build" / "python"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="package")
def volume():
    """c, z, y, x: smooth, with no two sides alike."""
    c, z, y, x = np.indices((2, 20, 70, 90))
    return (500 + 400 * np.sin(x / 7 + c) * np.cos(y / 9) * np.sin(z / 5 + 1) + x).astype("u2")


@pytest.fixture(scope="package")
def store(volume, tmp_path_factory):
    path = tmp_path_factory.mktemp("stores") / "waves.zarr"
    write_image(path, block_pyramid(volume, [(2, 2, 2)]), unit=None)
    write_labels(path, (volume[0] > 800).astype("u1") * 7, name="peaks", unit=None)
    return path


@pytest.fixture
def view():
    return {"mode": "mip", "size": (64, 48), "azimuth": 25, "window": (0, 1000), "device": DEVICE}
