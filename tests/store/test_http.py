"""Against a server that misbehaves, a read gives the right bytes or an error that names the key."""

import base64
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from support.arrays import assert_reads, noise, read_array, refusal, write_zarr
from support.server import Reply, Server

VICTIMS = {"plain": "1.0", "sharded": "c/1/0"}
STALLS = ["stall", "stall_in_body"]
PASSING = [408, 429, 500, 502, 503, 504, "drop", "reset", "cut", *STALLS]
HASTY = {"ZIGGURAT_HTTP_TIMEOUT": "2"}


def s3_error(status, code):
    return Reply(status, f"<Error><Code>{code}</Code><Token>hunter2</Token></Error>".encode())


@pytest.mark.threaded
@pytest.mark.parametrize("fault", PASSING)
def test_passing_faults_are_retried(server, data, fault):
    server.fault = lambda request: fault if request.attempt == 1 else None
    if fault in STALLS:
        server.fault = lambda r: fault if r.attempt == 1 and r.key.endswith("1/0") else None
    assert_reads(data, f"{server.url}/sharded", env={"ZIGGURAT_HTTP_TIMEOUT": "4"})


@pytest.mark.parametrize(
    "fault", [400, 401, 403, 429, 500, "drop", "cut", "cut_unmeasured", "wrong_range", *STALLS]
)
def test_lasting_faults_name_the_key(server, fault):
    for layout, key in VICTIMS.items():
        server.fault = lambda request, key=key: fault if request.key.endswith(key) else None
        message = refusal(f"{server.url}/{layout}", env={"ZIGGURAT_HTTP_TIMEOUT": "0.8"})
        assert f"{server.url}/{layout}: {key}: " in message
        assert isinstance(fault, str) or f"HTTP {fault}" in message
    assert max(server.attempts.values()) <= 14


@pytest.mark.unsanitized
def test_a_server_that_stalls_on_everything_fails_within_30_s(tmp_path):
    write_zarr(tmp_path, noise((20, 20)), chunks=(1, 1), compressors=None)
    with Server(tmp_path) as server:
        server.fault = lambda request: "stall" if request.is_chunk else None
        with ThreadPoolExecutor() as pool:
            message = pool.submit(refusal, server.url)
            # Counting seconds leaves out any in which the whole test run is suspended.
            assert any(wait([message], timeout=1).done for _ in range(30))
        assert ": timed out" in message.result()


def test_failed_metadata_is_never_taken_as_absent(server):
    server.fault = lambda request: 500 if request.key.endswith(".zarray") else None
    assert ".zarray: HTTP 500" in refusal(f"{server.url}/plain", env={"ZIGGURAT_HTTP_TIMEOUT": "1"})


def test_nobody_listens():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert "connect" in refusal(f"http://127.0.0.1:{reserved.getsockname()[1]}/a.zarr")


def refuse_suffixes(status, head=None):
    return lambda r: status if "=-" in (r.range or "") else head if r.method == "HEAD" else None


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: "ignore_range",
        lambda _: "ignore_range_unmeasured",
        lambda _: "no_content_range",
        lambda _: "suffix_from_start",
        lambda _: "gzip",
        refuse_suffixes(416),
        refuse_suffixes(400, head=405),
        refuse_suffixes(501, head="ignore_range_unmeasured"),
        refuse_suffixes(500),
    ],
)
def test_servers_with_their_own_idea_of_ranges(server, data, fault):
    server.fault = fault
    for layout in ("plain", "sharded", "deflated.zip"):
        assert_reads(data, f"{server.url}/{layout}", env=HASTY)


def test_a_cut_shard_is_an_error(tmp_path, data):
    serializer = {"name": "sharding_indexed", "configuration": {"chunk_shape": [16, 16]}}
    serializer["configuration"]["index_location"] = "start"
    write_zarr(tmp_path, data, chunks=(32, 64), serializer=serializer, compressors=None)
    shard = tmp_path / "c/0/0"
    with Server(tmp_path) as server:
        for size in (2000, 132, 50, 0):
            shard.write_bytes(shard.read_bytes()[:size])
            assert "c/0/0: cut short" in refusal(server.url)


def test_throttling_narrows_the_requests(tmp_path):
    data = noise((12, 12))
    write_zarr(tmp_path, data, chunks=(1, 1), compressors=None)
    with Server(tmp_path, latency=0.005) as server:
        server.fault = lambda _: 429 if server.waiting > 8 else None
        assert_reads(data, server.url)


@pytest.mark.parametrize("layout", VICTIMS)
def test_a_bucket_without_list_rights_works(server, data, layout):
    server.absent = 403
    assert assert_reads(data, f"{server.url}/{layout}")["absent"] > 0
    assert "HTTP 403" in refusal(f"{server.url}/nothing")


def test_a_403_that_gives_another_reason_is_an_error(server):
    server.absent = 403
    server.fault = lambda r: s3_error(403, "ExpiredToken") if r.is_chunk else None
    message = refusal(f"{server.url}/plain")
    assert "HTTP 403 ExpiredToken" in message
    assert "hunter2" not in message


def test_access_that_ends_half_way_is_an_error(server):
    server.absent = 403
    server.fault = lambda _: s3_error(403, "AccessDenied") if server.chunk_requests() else None
    assert "HTTP 403 AccessDenied" in refusal(f"{server.url}/plain")


def test_a_shard_that_goes_after_its_index_is_an_error(server):
    server.fault = lambda r: 404 if r.range and "=-" not in r.range else None
    assert "the shard has gone" in refusal(f"{server.url}/sharded")


def test_ranges_merge_and_indexes_and_connections_are_kept(server):
    assert read_array(f"{server.url}/sharded", "", "-r", 2).returncode == 0
    ranges = [request.range for request in server.chunk_requests()]
    assert sum("=-" in span for span in ranges) == 6
    assert len(ranges) == 6 + 3 * 5
    assert len({request.connection for request in server.requests}) <= 6


def test_many_reads_fly_at_once_within_the_budget(tmp_path):
    data = noise((100, 500))
    write_zarr(tmp_path, data, chunks=(1, 500), compressors=None)
    for budget, most in ((10**8, 100), (80_000, 30)):
        with Server(tmp_path, latency=0.25, in_waves=True) as server:
            assert_reads(data, server.url, "", "-t", 1, "-m", budget)
            assert most // 2 < server.most_waiting <= most
            assert not server.keys_read_twice()


def test_names_are_encoded(tmp_path, site, data):
    shutil.copytree(site / "plain", tmp_path / "é b/#1?%2e%2e")
    (tmp_path / "é b/.zgroup").write_text("{}")
    with Server(tmp_path) as server:
        for root in ("é b", "%C3%A9%20b/"):
            assert_reads(data, f"{server.url}/{root}", "#1?%2e%2e")


def with_login(url, password="hunter2"):
    return url.replace("://", f"://ada:{password}@")


def test_credentials_reach_their_own_origin_alone(server, site, data):
    with Server(site) as other:
        server.fault = lambda r: Reply(307, headers={"Location": f"{other.url}/{r.key}"})
        assert_reads(data, f"{with_login(server.url)}/sharded?token=hunter2")
        login = "Basic " + base64.b64encode(b"ada:hunter2").decode()
        sent = {(request.headers["authorization"], request.query) for request in server.requests}
        assert sent == {(login, "token=hunter2")}
        assert not any("authorization" in r.headers or r.query for r in other.requests)
        other.fault = lambda request: 403 if request.is_chunk else None
        other.absent = 403
        assert "another host" in refusal(f"{with_login(server.url)}/plain")


@pytest.mark.parametrize("password", ["hunter2", "hunter2/x", "x?hunter2", "x@hunter2"])
def test_messages_hold_no_secrets(server, password):
    server.fault = lambda _: 401
    message = refusal(f"{with_login(server.url, password)}/plain?token=hunter2")
    assert message.startswith(f"{server.url}/plain: ")
    assert "hunter2" not in message


def test_redirects_are_bounded_and_stay_on_the_web(server, site):
    server.fault = lambda request: Reply(302, headers={"Location": f"/{request.key}"})
    assert "redirects without end" in refusal(f"{server.url}/plain")
    server.fault = lambda request: Reply(302, headers={"Location": (site / request.key).as_uri()})
    assert "to no http(s) address" in refusal(f"{server.url}/plain")


def test_https_checks_the_certificate(tmp_path, site, server, data):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    line = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*line.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    trusting = {"CURL_CA_BUNDLE": str(certificate)}
    with Server(site, tls=context) as secure:
        assert "certificate" in refusal(f"{secure.url}/sharded")
        assert_reads(data, f"{secure.url}/sharded", env=trusting)
        secure.fault = lambda r: Reply(301, headers={"Location": f"{server.url}/{r.key}"})
        assert "from https to plain http" in refusal(f"{secure.url}/sharded", env=trusting)
        assert not server.requests


@pytest.mark.unsanitized
def test_a_forked_child_makes_its_own_connections(server, data):
    assert read_array(f"{server.url}/sharded", "", "-f").stdout == 3 * data.tobytes()
    used = [r.connection for r in server.chunk_requests() if "=-" not in r.range]
    before, child, after = (set(used[start : start + 5]) for start in (0, 5, 10))
    assert not child & (before | after)
