"""Runs `ziggurat view` and speaks its protocol without a browser, for benchmarks and tests."""

import json
import queue
import signal
import subprocess
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from .measure import ziggurat

Json = dict[str, Any]


@dataclass
class Frame:
    header: Json
    picture: bytes
    time: float


class Tab:
    """Acknowledges what it receives, as the page does, and queues the whole frames."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.id = socket, 0
        self.frames: queue.Queue[Frame] = queue.Queue()
        threading.Thread(target=self.receive, daemon=True).start()

    def receive(self) -> None:
        pieces: dict[int, list[bytes]] = {}
        with suppress(ConnectionClosed):
            for message in self.socket:
                assert isinstance(message, bytes)
                self.socket.send('{"ack": true}')
                end = 4 + int.from_bytes(message[:4], "little")
                header = json.loads(message[4:end])
                if (pane := header.get("pane")) is None:
                    continue
                pieces[pane] = [*(pieces[pane] if header["offset"] else []), message[end:]]
                if "more" not in header:
                    self.frames.put(Frame(header, b"".join(pieces.pop(pane)), time.monotonic()))

    def show(self, scene: Json | None, pane: int = 0, **flags: bool) -> None:
        self.id += 1
        self.socket.send(json.dumps({"pane": pane, "id": self.id, "scene": scene, **flags}))

    def settle(self, timeout: float = 60) -> list[Frame]:
        """Every frame up to the last view's final one, or its error."""
        frames = []
        while True:
            frames.append(self.frames.get(timeout=timeout))
            header = frames[-1].header
            if header["id"] == self.id and (header.get("final") or "error" in header):
                return frames


class Viewer:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        line = process.stdout.readline()
        if not line:
            raise RuntimeError(f"the viewer ended with status {process.wait()}")
        self.process, self.address = process, line.split()[-1]
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def ask(self, name: str, **request: Any) -> Json:
        address = f"http://127.0.0.1:{self.port}/{self.token}/{name}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(address, json.dumps(request).encode()) as answer:
            return json.load(answer)

    def scene(self, **changes: Any) -> Json:
        return self.ask("start")["scene"] | changes

    def connect(self, port: int | None = None, **options: Any) -> Any:
        address = f"ws://127.0.0.1:{port or self.port}/{self.token}/frames"
        return connect(address, max_size=None, compression=None, proxy=None, **options)

    @contextmanager
    def tab(self, port: int | None = None) -> Iterator[Tab]:
        with self.connect(port) as socket:
            yield Tab(socket)

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def viewing(*arguments: object) -> Iterator[Viewer]:
    """Ends with Ctrl-C, which must be a clean exit."""
    command = [str(word) for word in ziggurat("view", *arguments, "--no-browser")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Viewer(process)
            process.send_signal(signal.SIGINT)
            if status := process.wait(60):
                raise RuntimeError(f"the viewer ended with status {status}")
        finally:
            process.kill()
