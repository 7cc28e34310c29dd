"""Fixtures for every end-to-end test. The helpers that need no fixture are in `support`."""

import os
import tarfile
from pathlib import Path

import pytest

from support import PROGRAM

# Compiled kernels stay out of the user's own cache, and PoCL compiles each program only once.
os.environ["XDG_CACHE_HOME"] = str(PROGRAM.parent / "cache")
os.environ["POCL_CACHE_DIR"] = str(PROGRAM.parent / "cache" / "pocl")
os.environ["POCL_WORK_GROUP_SPECIALIZATION"] = "0"


@pytest.fixture(scope="session")
def corpus_folder():
    """The folder of archives of real stores that $ZIGGURAT_CORPUS names."""
    folder = os.environ.get("ZIGGURAT_CORPUS")
    if not folder:
        pytest.skip("ZIGGURAT_CORPUS does not name a folder of test data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def corpus(corpus_folder, tmp_path_factory):
    """corpus("NAME") unpacks NAME.tar.gz once and returns its folder. Do not write there."""
    root = tmp_path_factory.mktemp("corpus")

    def unpack(name):
        if not (root / name).exists():
            with tarfile.open(corpus_folder / f"{name}.tar.gz") as archive:
                archive.extraction_filter = getattr(tarfile, "data_filter", None)
                archive.extractall(root)
        return root / name

    return unpack
