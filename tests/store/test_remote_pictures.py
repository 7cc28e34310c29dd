"""Whole renders over HTTP: the same picture as from disk, in few round trips."""

import signal
import subprocess
import threading
import time

import numpy as np
import pytest

from support import Level, block_pyramid, command, fails, render, run, write_image, write_labels
from support.arrays import noise, write_zarr
from support.server import LOOPBACK, Server
from support.stores import write_json

SMALL = {"size": (96, 64), "env": LOOPBACK}


def write_sharded(path, levels, chunks, shards):
    datasets = []
    for number, level in enumerate(levels):
        write_zarr(path / str(number), level.data, chunks=chunks, shards=shards, compressors=None)
        scale = {"type": "scale", "scale": [1, 2**number, 2**number]}
        datasets.append({"path": str(number), "coordinateTransformations": [scale]})
    axes = [{"name": "c", "type": "channel"}, *({"name": n, "type": "space"} for n in "yx")]
    ome = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": datasets}]}
    group = {"zarr_format": 3, "node_type": "group", "attributes": {"ome": ome}}
    write_json(path / "zarr.json", group)


@pytest.fixture(scope="module")
def slides(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    pixels = np.tile(noise((3, 750, 1000), "u1"), (1, 4, 4))
    levels = [Level(pixels[:, ::f, ::f], (f, f)) for f in (1, 2, 4, 8)]
    write_image(folder / "plain", levels, axes="cyx", chunks=(1, 512, 512))
    write_sharded(folder / "sharded", levels, (1, 256, 256), (1, 2048, 2048))
    return folder


@pytest.fixture
def volume(tmp_path):
    pixels = noise((2, 40, 70, 90))
    pixels[:, :, :32, :32] = 0
    path = write_image(tmp_path / "a", block_pyramid(pixels, [(2, 2, 2)]), chunks=(1, 16, 32, 32))
    write_labels(path, (pixels[0] // 50).astype("u1"), name="cells")
    for chunk in path.glob("0/*.0.0"):
        chunk.unlink()
    return path


@pytest.mark.unsanitized
@pytest.mark.parametrize("layout", ["plain", "sharded"])
@pytest.mark.parametrize("pixel_size", [None, 1, 1.5])
def test_a_first_slice_takes_eight_round_trips_and_reads_nothing_twice(slides, layout, pixel_size):
    view = {"size": (1920, 1080), "pixel_size": pixel_size, "suffix": "jpg"}
    with Server(slides, latency=0.15, in_waves=True) as server:
        picture = render(f"{server.url}/{layout}", env=LOOPBACK, **view)
        assert server.waves <= 8
        assert not server.keys_read_twice()
    assert np.array_equal(picture, render(slides / layout, **view))


@pytest.mark.threaded
@pytest.mark.parametrize("absent", [404, 403])
@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_faults_leave_the_picture_as_it_is(volume, absent, mode):
    faults = [429, "cut", None, 503, "drop", None, "ignore_range", "reset"]
    view = {"mode": mode, "azimuth": 30, "labels": "cells", "threads": 4, **SMALL}
    with Server(volume, absent=absent) as server:
        server.fault = lambda r: faults[sum(r.key.encode()) % 8] if r.attempt == 1 else None
        assert np.array_equal(render(server.url, **view), render(volume, **view))


def test_a_denied_chunk_fails_the_render(volume):
    with Server(volume) as server:
        server.fault = lambda request: 403 if request.key == "0/1.1.1.1" else None
        assert "0/1.1.1.1: HTTP 403" in fails(server.url, **SMALL)


@pytest.mark.parametrize("absent", [404, 403])
@pytest.mark.parametrize("window", [None, (0, 9)])
def test_a_view_with_no_chunks_says_so(tmp_path, absent, window):
    strip = write_image(tmp_path / "strip", noise((32, 2048)), chunks=(32, 1024))
    (strip / "0/0.0").unlink()
    with Server(strip, absent=absent) as server:
        for x, says in ((15, True), (1024, False), (2000, False)):
            view = {"center": {"x": x, "y": 15}, "pixel_size": 0.1, "window": window}
            done = run("render", server.url, "-o", tmp_path / "out.png", **view, **SMALL)
            assert ("every chunk in view is absent" in done.stderr) == says


def test_chunks_that_are_all_denied_give_no_black_picture(volume):
    with Server(volume, absent=403) as server:
        server.fault = lambda request: 403 if request.is_chunk else None
        assert "403" in fails(server.url, **SMALL)
        out = volume.parent / "%d.png"
        run("movie", server.url, "-o", out, frames=2, orbit=9, window=(0, 9), status=1, **SMALL)
        assert not list(volume.parent.glob("*.png"))


def test_a_saved_scene_holds_no_credentials(tmp_path, volume):
    with Server(tmp_path) as server:
        address = server.url.replace("://", "://ada:hunter2@") + "/a?token=hunter2"
        outputs = {"save_scene": tmp_path / "scene.json", "stats": tmp_path / "stats.json"}
        done = run("render", address, "-o", tmp_path / "out.png", **outputs, **SMALL)
        said = done.stderr + run("info", address, "--json", env=LOOPBACK).stdout
        said += run("info", address, env=LOOPBACK).stdout
        assert f'"{server.url}/a"' in outputs["save_scene"].read_text()
    assert "hunter2" not in said
    for name in ("scene.json", "stats.json", "out.png"):
        assert b"hunter2" not in (tmp_path / name).read_bytes()


@pytest.mark.threaded
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_a_stalled_read_and_leaves_nothing(tmp_path, volume, number):
    out = tmp_path / "out"
    out.mkdir()
    stalled = threading.Event()
    with Server(volume) as server:
        server.fault = lambda request: (stalled.set() or "stall") if request.is_chunk else None
        line = command("render", server.url, "-o", out / "a.png", stats=out / "stats.json")
        patient = LOOPBACK | {"ZIGGURAT_HTTP_TIMEOUT": "3600"}
        with subprocess.Popen(line, env=patient, stderr=subprocess.DEVNULL) as process:
            assert stalled.wait(60)
            process.send_signal(number)
            assert process.wait(60) in (-number, 128 + number, 1)
    assert not list(out.iterdir())


def test_time_spent_suspended_is_not_held_against_the_server(tmp_path, volume):
    def suspend_then_drop(request):
        if request.key != "0/1.1.1.1" or request.attempt > 1:
            return None
        process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        process.send_signal(signal.SIGCONT)
        return "drop"

    with Server(volume) as server:
        server.fault = suspend_then_drop
        line = command("render", server.url, "-o", tmp_path / "a.png", size=(96, 64))
        with subprocess.Popen(line, env=LOOPBACK | {"ZIGGURAT_HTTP_TIMEOUT": "2"}) as process:
            assert process.wait(60) == 0
        assert server.attempts["0/1.1.1.1", None] > 1
