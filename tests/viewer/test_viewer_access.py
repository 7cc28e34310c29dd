"""Who may use the viewer, and what they can reach through it."""

import http.client
import json
import os
import re
import signal
import stat
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from bench.viewer_client import Viewer, viewing
from support import command, run, write_image


def fetch(viewer, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", viewer.port, timeout=60)
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(errors="replace")


def post(viewer, name, **request):
    return fetch(viewer, f"/{viewer.token}/{name}", json.dumps(request))


def test_the_printed_address_is_enough_for_the_page_and_all_its_files(viewer):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", viewer.address)
    status, page = fetch(viewer, f"/?token={viewer.token}")
    links = re.findall(r'(?:src|href)="(.*?)"', page)
    assert status == 200 and links
    for link in links:
        assert link.startswith(viewer.token) and fetch(viewer, f"/{link}")[0] == 200


def test_it_listens_on_loopback_alone(viewer):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{viewer.port:04X}")
    ]
    assert listening == [f"0100007F:{viewer.port:04X}"]


def test_every_request_needs_the_token(viewer):
    near = viewer.token[:-1] + ("0" if viewer.token[-1] != "0" else "1")
    for token in ("", near, viewer.token[:-1], viewer.token + "0"):
        for path, body in (
            (f"/?token={token}", None),
            (f"/{token}/main.js", None),
            (f"/{token}/start", "{}"),
        ):
            status, text = fetch(viewer, path, body)
            assert status == 403 and viewer.token not in text
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{viewer.port}/{token}/frames", proxy=None).close()


def test_only_the_pages_own_files_are_served(viewer):
    for name in ("../etc/passwd", "..%2f..%2fetc/passwd", "/etc/passwd", "viewer.c", "frames", ""):
        assert fetch(viewer, f"/{viewer.token}/{name}")[0] in (403, 404)


def test_a_tunnel_may_change_the_port(viewer):
    for site in ("localhost:9000", "127.0.0.1:1", "[::1]:9000", "localhost"):
        assert (
            fetch(viewer, f"/{viewer.token}/start", "{}", Host=site, Origin=f"http://{site}")[0]
            == 200
        )


def test_other_hosts_and_origins_are_refused(viewer):
    page = f"/?token={viewer.token}"
    for site in (
        "example.test",
        "localhost.example.test",
        "127.0.0.1.test:80",
        "localhost:1@a.test",
    ):
        assert fetch(viewer, page, Host=site)[0] in (400, 403)
        assert fetch(viewer, page, Origin=f"http://{site}")[0] == 403
    for origin in ("null", "http://example.test"):
        with pytest.raises(InvalidStatus, match="403"), viewer.connect(origin=origin):
            pass


def test_a_scene_reaches_no_other_file_or_address(viewer, store, tmp_path):
    secret = tmp_path / "secret.zarr"
    write_image(secret, np.ones((8, 8), np.uint8))
    (tmp_path / "points.csv").write_text("x,y\n1,2\n")
    (tmp_path / "times.txt").write_text("0\n1\n2\n5\n")
    scene = viewer.scene(size=[32, 32])
    (tmp_path / "saved.json").write_text(json.dumps(scene))
    [image], relative = scene["layers"], os.path.relpath(secret, store)
    sources = [
        secret,
        f"file://{secret}",
        f"{store}/{relative}",
        f"{store}/labels/../{relative}",
        relative,
        f"../{relative}",
        tmp_path / "saved.json",
        tmp_path / "points.csv",
        tmp_path / "absent",
        f"http://127.0.0.1:{viewer.port}/",
    ]
    changes = [
        {"layers": [image, {"kind": kind, "source": str(source)}]}
        for source in sources
        for kind in ("image", "labels", "marks")
    ]
    changes += [{"layers": [image | {"timestamps": str(tmp_path / "times.txt")}]}]
    changes += [{"saved_in": str(tmp_path), "layers": [{"source": "secret.zarr"}]}]
    with viewer.tab() as tab:
        for change in changes:
            for call in ("resolve", "export"):
                status, text = post(viewer, call, scene=scene | change, format="png")
                assert status == 400 and "already open" in text, (change, text)
            tab.show(scene | change)
            assert "already open" in tab.settle()[-1].header["error"]


def test_a_movie_reaches_no_other_file(viewer, tmp_path):
    write_image(tmp_path / "secret.zarr", np.ones((8, 8), np.uint8))
    scene, secret = viewer.scene(size=[32, 32]), str(tmp_path / "secret.zarr")
    for last in (
        {"view": {"image": secret}},
        {"scene": scene | {"layers": [{"source": secret}]}},
        {"scene": secret},
    ):
        keys = {
            "ziggurat_keyframes": 1,
            "keyframes": [{"seconds": 0, "scene": scene}, {"seconds": 1, **last}],
        }
        _, text = post(viewer, "export", scene=scene, format="mp4", fps=2, keyframes=keys)
        assert "keyframe 2" in json.loads(text)["error"]


def test_a_client_names_no_output(viewer):
    for name in ("npy", "png/../../escaped.png", None):
        assert post(viewer, "export", scene=viewer.scene(), format=name) == (
            400,
            "the format must be png, jpg or mp4",
        )


def test_pictures_and_requests_are_bounded(viewer):
    status, text = post(viewer, "export", scene=viewer.scene(size=[20000, 20000]), format="png")
    assert status == 400 and "limit" in text
    status, text = fetch(viewer, f"/{viewer.token}/resolve", "", **{"Content-Length": str(2**31)})
    assert status == 400 and "at most" in text
    with viewer.tab() as tab:
        tab.show(viewer.scene(size=[9000, 9000]))
        assert "limit" in tab.settle()[-1].header["error"]


@pytest.mark.parametrize(
    "message",
    ["{", "[]", "{}", '{"pane": 4}', '{"pane": -1}', b"\0", ['{"ack":1}', *[" " * 2**18] * 4]],
    ids=lambda message: str(message)[:12],
)
def test_a_broken_or_overlong_message_closes_only_its_own_connection(viewer, message):
    with viewer.tab() as tab, viewer.connect() as socket:
        with pytest.raises(ConnectionClosed):
            socket.send(message)
            while True:
                socket.recv(30)
        tab.show(viewer.scene(size=[16, 16]))
        assert tab.settle()[-1].header["final"]


def test_the_number_of_tabs_is_bounded(store):
    with viewing(store) as viewer, ExitStack() as tabs:
        for _ in range(16):
            tabs.enter_context(viewer.connect()).recv(30)
        with pytest.raises(ConnectionClosed, match="Too many tabs"):
            tabs.enter_context(viewer.connect()).recv(30)


def test_what_cannot_start_says_why(viewer, store, tmp_path):
    assert "in use" in run("view", store, port=viewer.port, no_browser=True, status=1).stderr
    assert "IPv4" in run("view", store, host="1.2.3.4,80", no_browser=True, status=2).stderr
    assert not run("view", tmp_path / "absent.zarr", no_browser=True, status=1).stdout


@pytest.mark.parametrize("over_ssh", [False, True])
def test_it_opens_the_browser_or_prints_the_tunnel(store, tmp_path, over_ssh):
    opened, opener = tmp_path / "opened", tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$@" > {opened}.part; mv {opened}.part {opened}\n')
    opener.chmod(0o755)
    env = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "DISPLAY": ":9",
        "SSH_CONNECTION": "x",
    }
    if not over_ssh:
        del env["SSH_CONNECTION"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("view", store), env=env, **pipes) as process:
        try:
            viewer = Viewer(process)
            deadline = time.monotonic() + 30
            while not over_ssh and not opened.exists() and time.monotonic() < deadline:
                time.sleep(0.01)
            if not over_ssh:
                launcher = Path(opened.read_text().strip())
                assert viewer.token not in str(launcher) and viewer.address in launcher.read_text()
                assert stat.S_IMODE(launcher.parent.stat().st_mode) == 0o700
        finally:
            process.send_signal(signal.SIGTERM)
        messages = process.communicate()[1]
    assert process.returncode == 0
    assert (f"ssh -N -L {viewer.port}:127.0.0.1:{viewer.port} " in messages) == over_ssh
    assert not opened.exists() if over_ssh else not launcher.parent.exists()
