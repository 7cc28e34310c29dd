"""When memory or the disk runs out, or the user interrupts, each output is whole or absent."""

import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from support import block_pyramid, command, run, write_image, write_labels
from support.arrays import TOOLS, noise, write_zarr

MOST_TRIALS = 150
JOBS = {
    "slice": [
        "render",
        "image",
        "--labels",
        "cells",
        "-o",
        "out/a.png",
        "--save-scene",
        "out/s.json",
    ],
    "shards": ["render", "shards.zip", "--mode", "mip", "--azimuth", "30", "-o", "out/a.npy"],
    "movie": [
        "movie",
        "image",
        "--mode",
        "iso",
        "--orbit",
        "90",
        "--frames",
        "2",
        "-o",
        "out/%d.jpg",
    ],
}


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exhaustion")
    pixels = noise((12, 40, 40))
    write_image(folder / "image", block_pyramid(pixels, [(2, 2)]), origin=(1, 2, 3))
    write_labels(folder / "image", pixels // 50, name="cells", origin=(1, 2, 3))
    write_zarr(folder / "shards", pixels, chunks=(12, 20, 20), shards=(12, 40, 40))
    shutil.make_archive(folder / "shards", "zip", folder / "shards")
    return folder


def outputs(folder):
    """All files but a movie's record of its finished frames, which is there to resume from."""
    return [path for path in folder.iterdir() if not path.name.startswith(".ziggurat-frames")]


def attempt(stores, job, **options):
    """The finished process, and every file that it left."""
    shutil.rmtree(stores / "out", ignore_errors=True)
    (stores / "out").mkdir()
    line = command(*JOBS[job], size=(48, 32), threads=2)
    done = subprocess.run(line, cwd=stores, capture_output=True, text=True, timeout=120, **options)
    return done, {path.name: path.read_bytes() for path in outputs(stores / "out")}


@pytest.mark.unsanitized
@pytest.mark.parametrize("job", JOBS)
def test_any_allocation_may_fail(stores, job):
    preload = {"LD_PRELOAD": str(TOOLS / "fail_allocation.so")}
    done, whole = attempt(stores, job, env=preload)
    assert done.returncode == 0, done.stderr
    failures = 0
    for number in np.random.default_rng(1).permutation(int(done.stderr.split()[-1]))[:MOST_TRIALS]:
        done, left = attempt(stores, job, env=preload | {"FAIL_ALLOCATION": str(number)})
        context = f"allocation {number}: {done.stderr}"
        assert done.returncode in (0, 1), context
        assert "memory" in done.stderr if done.returncode else left.keys() == whole.keys(), context
        assert all(whole.get(name) == contents for name, contents in left.items()), context
        failures += done.returncode
    assert failures > 20


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk(stores, job):
    """A limit on file size fails a write half way, as a full disk does."""
    _, whole = attempt(stores, job)
    for room in (0, *(len(contents) - 1 for contents in whole.values())):

        def limit(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        done, left = attempt(stores, job, preexec_fn=limit)
        assert done.returncode == 1
        assert "out/" in done.stderr
        assert all(whole.get(name) == contents for name, contents in left.items())


def test_a_failed_write_keeps_the_file_that_was_there(tmp_path, stores):
    run("render", stores / "image", "-o", tmp_path / "a.png", size=(8, 8))
    before = (tmp_path / "a.png").read_bytes()
    done = subprocess.run(
        command("render", stores / "image", "-o", tmp_path / "a.png", size=(200, 200)),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert done.returncode == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.threaded
def test_ctrl_c_during_a_movie_leaves_whole_frames_only(tmp_path, stores):
    line = command("movie", stores / "image", "-o", tmp_path / "%04d.npy", size=(300, 200))
    with subprocess.Popen([*line, "--orbit", "360", "--frames", "9999"]) as process:
        while not (tmp_path / "0002.npy").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
    for path in outputs(tmp_path):
        assert np.load(path).shape == (1, 200, 300)
