"""What the server sends as a view moves, loads and fails, seen without a browser."""

import json
import random
import threading
import time

import numpy as np
import pytest
from viewer_support import Tunnel, decoded, rendered

from bench.jobs.viewer import wander
from bench.viewer_client import viewing
from support import block_pyramid, write_image
from support.server import LOOPBACK, Server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """slide.zarr is 2048 x 2048 in five levels, and nowhere dark."""
    path = tmp_path_factory.mktemp("remote")
    data = np.random.default_rng(1).integers(100, 256, (2048, 2048), np.uint8)
    write_image(
        path / "slide.zarr", block_pyramid(data, [(n, n) for n in (2, 4, 8, 16)]), chunks=(256, 256)
    )
    return path


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name, value in LOOPBACK.items():
        monkeypatch.setenv(name, value)


def at(x, y, pixel_size=1):
    return {"center": {"x": x, "y": y, "z": 0}, "pixel_size": pixel_size}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.threaded
@pytest.mark.parametrize("mode", ["slice", "mip", "composite"])
def test_after_any_motion_the_settled_frame_is_the_still(viewer, tmp_path, mode):
    chance, scene = random.Random(mode), viewer.scene(size=[200, 150])
    with viewer.tab() as tab:
        for step in range(40):
            scene = wander(scene, [128, 96, 24], chance) | {
                "size": [200, 150],
                "at": {"t": step // 10},
            }
            tab.show(scene, bricks=step % 2 == 0)
            time.sleep(0.002)
        scene = viewer.scene(size=[201, 149], mode=mode, azimuth=20, scale_bar=True)
        tab.show(scene)
        frames = tab.settle()
    ids = [frame.header["id"] for frame in frames]
    assert ids == sorted(ids)
    np.testing.assert_array_equal(decoded(frames[-1].picture), rendered(scene, tmp_path))


def test_a_view_larger_than_the_budget_still_settles_exactly(tmp_path):
    data = np.random.default_rng(2).integers(0, 60000, (160, 256, 256), np.uint16)
    write_image(tmp_path / "big.zarr", block_pyramid(data, [(4, 4, 4)]), chunks=(32, 64, 64))
    with viewing(tmp_path / "big.zarr", "--memory", "16M") as viewer, viewer.tab() as tab:
        scene = viewer.scene(size=[64, 64], mode="mip", level=0, pixel_size=4, azimuth=30)
        tab.show(scene)
        final = tab.settle()[-1]
    assert final.header["too_large"]
    np.testing.assert_array_equal(decoded(final.picture), rendered(scene, tmp_path))


@pytest.mark.threaded
def test_a_zoom_into_a_slow_store_is_never_blank_or_coarser_than_before(folder):
    with (
        Server(folder) as server,
        viewing(f"{server.url}/slide.zarr", "--window", "0:255") as viewer,
        viewer.tab() as tab,
    ):
        server.latency, scene = 0.1, viewer.scene(size=[256, 192])
        tab.show(scene | at(1000, 1024, 7.5))
        first = tab.settle()[-1]
        for step in range(1, 60):
            size = 7.5 * 0.955**step
            tab.show(scene | at(1000 + 20 * (7.5 - size), 1024, size))
            time.sleep(1 / 60)
        frames = [first, *tab.settle()]
    levels = [frame.header["coarsest"] for frame in frames]
    assert levels == sorted(levels, reverse=True) and levels[0] >= 2 and levels[-1] == 0
    assert all(decoded(frame.picture).min() > 50 for frame in frames)


def test_a_small_draft_of_a_volume_is_coarser_in_an_orbit_but_not_in_a_zoom_inward(tmp_path):
    data = np.random.default_rng(3).integers(0, 256, (64, 128, 128), np.uint8)
    write_image(tmp_path / "volume.zarr", block_pyramid(data, [(2, 2, 2), (4, 4, 4)]))
    with (
        viewing(tmp_path / "volume.zarr") as viewer,
        Tunnel(viewer.port, 1e5) as tunnel,
        viewer.tab(tunnel.port) as tab,
    ):
        scene = viewer.scene(size=[256, 256], mode="mean", pixel_size=0.9, azimuth=20)

        def levels(changes):
            for change in changes:
                tab.show(scene | change)
                time.sleep(0.01)
            return [frame.header["coarsest"] for frame in tab.settle()]

        levels([{}])
        orbit = levels({"azimuth": 80 - step} for step in range(61))
        zoom = levels({"pixel_size": 0.9 - step / 600} for step in range(1, 60))
    assert max(orbit) > 0 and orbit[-1] == 0 and set(zoom) == {0}


def test_a_coarse_level_stands_in_while_the_fine_one_is_awaited(folder):
    release = threading.Event()
    with (
        Server(folder) as server,
        viewing(f"{server.url}/slide.zarr", "--window", "0:255") as viewer,
        viewer.tab() as tab,
    ):
        server.fault = lambda request: None if "/0/" not in request.key or release.wait(60) else 500
        tab.show(viewer.scene(size=[256, 192]) | at(600, 1500), bricks=True)
        draft = tab.frames.get(timeout=60)
        release.set()
        final = tab.settle()[-1]
    assert not draft.header["complete"] and decoded(draft.picture).min() > 50
    assert min(brick[0] for brick in draft.header["bricks"]) > 0
    assert {brick[0] for brick in final.header["bricks"]} == {0}


def test_reads_for_a_view_that_was_left_are_cancelled(folder):
    def is_far_corner(request):
        return request.key.replace(".", "/").endswith("/0/7/7")

    with (
        Server(folder) as server,
        viewing(f"{server.url}/slide.zarr") as viewer,
        viewer.tab() as tab,
    ):
        server.fault = lambda request: "stall" if is_far_corner(request) else None
        scene = viewer.scene(size=[128, 128])
        tab.show(scene | at(1950, 1950))
        wait_until(lambda: any(map(is_far_corner, server.requests)))
        tab.show(scene | at(300, 300))
        assert tab.settle()[-1].header["final"]
        # A read that was waited for would have timed out and been tried again.
        assert sum(map(is_far_corner, server.requests)) == 1


def test_the_next_time_point_is_read_before_it_is_asked_for(store):
    with Server(store) as server, viewing(server.url) as viewer, viewer.tab() as tab:
        server.requests.clear()
        tab.show(viewer.scene(size=[256, 192], pixel_size=0.5, at={"t": 2}))
        tab.settle()
        wait_until(lambda: any(request.key.startswith("0/3") for request in server.requests))


def test_a_pan_reads_ahead_of_itself(folder):
    with (
        Server(folder) as server,
        viewing(f"{server.url}/slide.zarr") as viewer,
        viewer.tab() as tab,
    ):
        scene = viewer.scene(size=[400, 400])
        server.requests.clear()
        # The view ends at column 910, and its tiles before chunk 5.
        for x in range(260, 720, 50):
            tab.show(scene | at(x, 1000))
            time.sleep(0.02)
        wait_until(lambda: any("/0/" in r.key and r.key.endswith("5") for r in server.requests))


@pytest.mark.threaded
def test_a_failed_read_is_an_error_that_names_its_key_and_asking_again_mends_it(folder):
    with (
        Server(folder) as server,
        viewing(f"{server.url}/slide.zarr") as viewer,
        viewer.tab() as tab,
    ):
        server.fault = lambda request: 401 if "/0/" in request.key else None
        scene = viewer.scene(size=[128, 128]) | at(1900, 100)
        tab.show(scene)
        *drafts, last = tab.settle()
        assert "slide.zarr: 0/" in last.header["error"] and "401" in last.header["error"]
        assert not any(draft.header["complete"] for draft in drafts)
        server.fault = lambda request: None
        tab.show(scene)
        assert tab.settle()[-1].header["final"]


def test_a_store_with_no_chunks_says_so(tmp_path):
    write_image(tmp_path / "empty.zarr", np.ones((64, 64), np.uint8))
    (tmp_path / "empty.zarr" / "0" / "0.0").unlink()
    with viewing(tmp_path / "empty.zarr") as viewer, viewer.tab() as tab:
        tab.show(viewer.scene(size=[64, 64]))
        assert "absent" in tab.settle()[-1].header["notice"]


def test_a_client_that_does_not_keep_up_is_sent_no_backlog(folder):
    with viewing(folder / "slide.zarr") as viewer, viewer.connect(max_queue=None) as socket:
        scene = viewer.scene(size=[1024, 768])
        for number in range(1, 31):
            socket.send(
                json.dumps({"pane": 0, "id": number, "scene": scene | at(900 + number, 1000)})
            )
            time.sleep(0.01)
        received = [socket.recv(30), socket.recv(30)]
        with pytest.raises(TimeoutError):
            while True:
                received.append(socket.recv(0.3))
    assert sum(map(len, received[:-1])) < 30000


def test_on_a_slow_link_a_new_view_overtakes_the_lossless_frame(folder):
    with (
        viewing(folder / "slide.zarr") as viewer,
        Tunnel(viewer.port, 1e6) as tunnel,
        viewer.tab(tunnel.port) as tab,
    ):
        scene = viewer.scene(size=[1280, 960])
        tab.show(scene | at(1000, 1000))
        while decoded(tab.frames.get(timeout=60).picture).shape[1] < 1280:
            pass
        preview_done = tunnel.carried
        wait_until(lambda: tunnel.carried > preview_done + 50000)
        tab.show(scene | at(1010, 1000))
        frame = tab.frames.get(timeout=60)
    assert frame.header["id"] == 2 and decoded(frame.picture).shape[1] < 640
