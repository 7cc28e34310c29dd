"""S3: settings against a mock, and signatures against SeaweedFS. Every read names its endpoint."""

import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from urllib.parse import quote

import pytest

from support import ROOT
from support.arrays import assert_reads, read_array, refusal
from support.server import LOOPBACK, Reply, Server

KEYS = {"AWS_ACCESS_KEY_ID": "reader", "AWS_SECRET_ACCESS_KEY": "hunter2"}
ODD = "a b+c=é(1)"


def at(server, **variables):
    return {"AWS_ENDPOINT_URL": server.url} | variables


def signers(server):
    """The key and the region of each signature."""
    found = {r.headers.get("authorization", "=anonymous//").split("=")[1] for r in server.requests}
    server.requests.clear()
    return {tuple(scope.split("/")[:3:2]) for scope in found}


def test_without_credentials_access_is_anonymous(server, data):
    assert_reads(data, "s3://sharded", env=at(server))
    assert_reads(data, "s3://sharded/", env=at(server, AWS_NO_SIGN_REQUEST="YES", **KEYS))
    assert signers(server) == {("anonymous", "")}


def test_profiles_and_variables(tmp_path, server, data):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text(
        "[default]\naws_access_key_id=usual\naws_secret_access_key=a\n\n"
        "[ lab ] ; shared\n# aws_access_key_id = old\nAWS_ACCESS_KEY_ID = lab \n"
        "aws_secret_access_key = b=\naws_session_token = passing\n",
        "utf-8-sig",
        newline="\r\n",
    )
    (tmp_path / ".aws/config").write_text(
        "[profile lab]\nregion = eu-west-2\n[profile sso]\nsso_session = x\n"
    )
    home = at(server, HOME=str(tmp_path))
    assert_reads(data, "s3://plain", env=home)
    assert signers(server) == {("usual", "us-east-1")}
    assert_reads(data, "s3://plain", env=home | {"AWS_PROFILE": "lab"})
    assert server.requests[0].headers["x-amz-security-token"] == "passing"
    assert signers(server) == {("lab", "eu-west-2")}
    assert_reads(data, "s3://plain", env=home | KEYS | {"AWS_PROFILE": "lab", "AWS_REGION": "r"})
    assert "x-amz-security-token" not in server.requests[0].headers
    assert signers(server) == {("reader", "r")}
    for variables, cause in [
        ({"AWS_PROFILE": "none"}, 'no AWS profile "none"'),
        ({"AWS_PROFILE": "sso"}, "holds no keys"),
        ({"AWS_ACCESS_KEY_ID": "alone"}, "lack AWS_SECRET_ACCESS_KEY"),
        (KEYS | {"AWS_SESSION_TOKEN": "a\r\nb: c"}, "control character"),
        ({"AWS_REGION": "a/b"}, "not an AWS region"),
    ]:
        assert cause in refusal("s3://plain", env=home | variables)
    assert not server.requests


def test_the_buckets_region_is_learnt(server, data):
    moved = Reply(400, headers={"x-amz-bucket-region": "eu-north-1"})
    server.fault = lambda r: None if "/eu-north-1/" in r.headers["authorization"] else moved
    assert_reads(data, "s3://plain", env=at(server, **KEYS))
    assert max(request.attempt for request in server.chunk_requests()) == 1


def test_a_redirect_carries_no_signature_or_token(server, site, data):
    with Server(site) as other:
        server.fault = lambda r: Reply(307, headers={"Location": f"{other.url}/{r.key}"})
        assert_reads(data, "s3://sharded", env=at(server, AWS_SESSION_TOKEN="passing", **KEYS))
        sent = {name for request in other.requests for name in request.headers}
        assert sent <= {"host", "user-agent", "accept", "accept-encoding", "range"}


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def succeeds(port, method, path, body=None):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
        try:
            link.request(method, quote(path), body)
            return link.getresponse().status < 300
        except ConnectionError:
            return False


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "SeaweedFS did not start"
        time.sleep(0.2)


@pytest.fixture
def seaweed(tmp_path, site):
    """The endpoint of a server with the buckets "private" and "public"."""
    places = f"{ROOT}/.cache/seaweedfs/bin:{os.environ['PATH']}"
    weed = os.environ.get("ZIGGURAT_WEED") or shutil.which("weed", path=places)
    if not weed:
        pytest.skip("SeaweedFS is not installed: run .ci/install-seaweedfs")
    credentials = [{"accessKey": "reader", "secretKey": "hunter2"}]
    identities = [
        {"name": "reader", "credentials": credentials, "actions": ["Read", "List"]},
        {"name": "anonymous", "actions": ["Read:public"]},
    ]
    (tmp_path / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names))))
    line = [weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    line += ["-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.raftHashicorp"]
    line += [
        "-filer.saveToFilerLimit=1000000",
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(line, cwd=tmp_path, stdout=log, stderr=log, env=LOOPBACK)
    try:
        wait_for(lambda: succeeds(ports["filer.port"], "PUT", "/buckets/public/ready", b"1"))
        for file in filter(os.path.isfile, site.rglob("*")):
            for root in (f"private/{ODD}", "public"):
                path = f"/buckets/{root}/{file.relative_to(site)}"
                assert succeeds(ports["filer.port"], "PUT", path, file.read_bytes())
        assert succeeds(ports["filer.port"], "PUT", f"/buckets/private/{ODD}/.zgroup", b"{}")
        wait_for(lambda: succeeds(ports["s3.port"], "GET", "/public/ready"))
        yield {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}"}
    finally:
        process.kill()
        process.wait()


def test_a_real_server_accepts_our_signatures_and_no_others(seaweed, data):
    for layout in ("plain", "sharded", "deflated.zip"):
        assert_reads(data, f"s3://private/{ODD}/{layout}", env=seaweed | KEYS)
        assert_reads(data, f"s3://public/{layout}", env=seaweed)
    listed = read_array(f"s3://private/{ODD}", "", "-l", env=seaweed | KEYS)
    assert listed.stdout.split() == [b"plain", b"sharded"], listed.stderr
    for wrong, cause in [
        ({}, "403 AccessDenied"),
        (KEYS | {"AWS_SECRET_ACCESS_KEY": "hunter3"}, "403 SignatureDoesNotMatch"),
        (KEYS | {"AWS_ACCESS_KEY_ID": "nobody"}, "403 InvalidAccessKeyId"),
    ]:
        message = refusal(f"s3://private/{ODD}/plain", env=seaweed | wrong)
        assert cause in message
        assert "hunter" not in message
