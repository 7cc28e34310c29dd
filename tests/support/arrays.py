"""Reads arrays with tests/tools/read_array, and writes them with zarr-python."""

import json
import os
import subprocess
import warnings

import numpy as np
import pytest

from .program import PROGRAM
from .server import LOOPBACK

TOOLS = PROGRAM.parent / "tests" / "tools"


def read_array(address, path="", *options, env=None):
    """The finished process. None of the developer's AWS settings reach it."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return subprocess.run(
        [TOOLS / "read_array", str(address), path, *map(str, options)],
        capture_output=True,
        env=clean | LOOPBACK | {"HOME": os.devnull} | (env or {}),
        timeout=120,
    )


def assert_reads(expected, *arguments, **options):
    """Returns the counters."""
    done = read_array(*arguments, **options)
    assert done.returncode == 0, done.stderr.decode()
    native = np.ascontiguousarray(expected, expected.dtype.newbyteorder("="))
    assert done.stdout == native.tobytes()
    return json.loads(done.stderr)


def refusal(*arguments, **options):
    """The message of a read that must fail."""
    done = read_array(*arguments, **options)
    assert (done.returncode, done.stdout) == (1, b""), done.stderr
    return done.stderr.decode()


def noise(shape, dtype="uint16", seed=0):
    """Never zero, and compressible only in its high bytes."""
    return np.random.default_rng(seed).integers(1, 120, shape).astype(dtype)


def write_zarr(path, data, **options):
    """Keywords go to zarr.create_array. Chunks that hold only the fill value are left out."""
    zarr = pytest.importorskip("zarr", minversion="3")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about codecs that other readers may lack
        array = zarr.create_array(str(path), shape=data.shape, dtype=data.dtype, **options)
        array[...] = data
    return path


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
