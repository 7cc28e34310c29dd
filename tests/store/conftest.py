"""One sparse array in three layouts, and a server for them."""

import shutil

import pytest

from support.arrays import noise, write_zarr
from support.server import Server


@pytest.fixture(scope="session")
def data():
    pixels = noise((96, 100))
    pixels[:32, 64:] = 0  # a whole shard is absent
    pixels[48:64, 16:32] = 0  # and one chunk of another
    return pixels


@pytest.fixture(scope="session")
def site(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("site")
    write_zarr(folder / "plain", data, chunks=(32, 64), zarr_format=2, compressors=None)
    write_zarr(folder / "sharded", data, chunks=(16, 16), shards=(32, 64), compressors=None)
    shutil.make_archive(folder / "deflated", "zip", folder / "sharded")
    return folder


@pytest.fixture
def server(site):
    with Server(site) as running:
        yield running
