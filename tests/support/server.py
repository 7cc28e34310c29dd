"""A loopback web server for a folder, which logs its requests and misbehaves on demand.

    with Server(folder) as server:
        server.fault = lambda request: 503 if request.attempt == 1 else None
        render(f"{server.url}/image.zarr", env=LOOPBACK)

A fault is None, a status, a Reply, or the name of one of the handler's `fault_` methods.
"""

import gzip
import socket
import struct
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

# Keeps a developer's proxy out of the way.
LOOPBACK = {"no_proxy": "*", "NO_PROXY": "*"}
METADATA = ("zarr.json", ".zarray", ".zattrs", ".zgroup", "zmetadata")


@dataclass
class Request:
    method: str
    key: str
    query: str
    headers: dict
    attempt: int  # from 1, among those with the same key and range
    connection: int
    span: tuple | None = None  # the bytes of the file that were served

    @property
    def range(self):
        return self.headers.get("range")

    @property
    def is_chunk(self):
        return not self.key.endswith(METADATA)


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.asked = self.server.arrive(
            Request(
                self.command,
                unquote(address.path)[1:],
                address.query,
                headers,
                0,
                self.client_address[1],
            )
        )
        fault = self.server.fault(self.asked)
        self.server.leave()
        if isinstance(fault, str):
            getattr(self, "fault_" + fault)()
        else:
            self.send(Reply(fault) if isinstance(fault, int) else fault or self.right_reply())

    def do_HEAD(self):
        self.do_GET()

    def right_reply(self, span=None):
        path = self.server.folder / self.asked.key
        if not path.is_file():
            return Reply(self.server.absent)
        size = path.stat().st_size
        span = self.asked.range if span is None else span
        start, stop = 0, size
        if span:
            first, last = span.removeprefix("bytes=").split("-")
            start = int(first) if first else max(size - int(last), 0)
            stop = min(int(last) + 1, size) if first else size
            if start >= size:
                return Reply(416, headers={"Content-Range": f"bytes */{size}"})
        self.asked.span = (start, stop)
        with path.open("rb") as file:
            file.seek(start)
            body = file.read(stop - start)
        if not span:
            return Reply(200, body)
        return Reply(206, body, {"Content-Range": f"bytes {start}-{stop - 1}/{size}"})

    def send(self, reply, share=1, length=True):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if length:
            self.send_header("Content-Length", len(reply.body))
        self.close_connection = share < 1 or not length
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(reply.body[: int(len(reply.body) * share)])

    def fault_drop(self):
        self.close_connection = True

    def fault_reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def fault_stall(self):
        self.close_connection = True
        self.rfile.read(1)  # until the client gives up

    def fault_cut(self):
        self.send(self.right_reply(), share=0.5)

    def fault_cut_unmeasured(self):
        self.send(self.right_reply(), share=0.5, length=False)

    def fault_stall_in_body(self):
        self.fault_cut()
        self.fault_stall()

    def fault_ignore_range(self):
        self.send(self.right_reply(""))

    def fault_ignore_range_unmeasured(self):
        self.send(self.right_reply(""), length=False)

    def fault_no_content_range(self):
        reply = self.right_reply()
        self.send(Reply(reply.status, reply.body))

    def fault_suffix_from_start(self):
        self.send(self.right_reply((self.asked.range or "").replace("=-", "=0-")))

    def fault_wrong_range(self):
        self.send(self.right_reply("bytes=1-8"))

    def fault_gzip(self):
        reply = self.right_reply()
        if reply.status == 200:
            reply = Reply(200, gzip.compress(reply.body), {"Content-Encoding": "gzip"})
        self.send(reply)


class Server(ThreadingHTTPServer):
    """`absent` is the status for a missing file. Each request waits `latency` seconds.

    With `in_waves`, requests are held until none has come for that long and then answered together,
    so that `waves` counts round trips however busy the machine is.
    """

    request_queue_size = 1024
    daemon_threads = True

    def __init__(self, folder, *, absent=404, latency=0, in_waves=False, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder, self.absent = Path(folder), absent
        self.latency, self.in_waves = latency, in_waves
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.fault = lambda request: None
        self.requests, self.attempts = [], Counter()
        self.waves = self.waiting = self.most_waiting = self.last_arrival = 0
        self.changed = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *cause):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client may hang up at any time."""

    def arrive(self, request):
        with self.changed:
            self.attempts[request.key, request.range] += 1
            request.attempt = self.attempts[request.key, request.range]
            self.requests.append(request)
            self.waiting += 1
            self.most_waiting = max(self.most_waiting, self.waiting)
            self.last_arrival, wave = time.monotonic(), self.waves
            leads = self.waiting == 1
            while self.in_waves and self.waves == wave:
                left = self.last_arrival + self.latency - time.monotonic()
                if leads and left <= 0:
                    self.waves, self.waiting = wave + 1, 0
                    self.changed.notify_all()
                else:
                    self.changed.wait(left if leads else None)
        if not self.in_waves:
            time.sleep(self.latency)
        return request

    def leave(self):
        with self.changed:
            self.waiting -= not self.in_waves

    def chunk_requests(self):
        return [request for request in self.requests if request.is_chunk]

    def keys_read_twice(self):
        """The chunk keys of which some byte was served more than once."""
        spans = sorted((r.key, r.span or (0, 1)) for r in self.chunk_requests())
        return {a[0] for a, b in pairwise(spans) if a[0] == b[0] and b[1][0] < a[1][1]}
