"""What the viewer's tests share."""

import json
import socket
import threading
import time
from contextlib import suppress
from io import BytesIO

import numpy as np
from PIL import Image

from support import render

BIG_ID = 2**64 - 3
HOSTILE_NAME = "<img src=x onerror=alert(1)>"


def decoded(file):
    return np.asarray(Image.open(BytesIO(file)).convert("RGB"))


def rendered(scene, folder):
    """What `ziggurat render` makes of a scene."""
    (folder / "scene.json").write_text(json.dumps(scene))
    return render(folder / "scene.json")


class Tunnel:
    """Forwards a loopback port to the viewer's, as `ssh -L` does. It can be slow, and be cut."""

    def __init__(self, target, bytes_per_second=None):
        self.target, self.bytes_per_second = target, bytes_per_second
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.ends, self.carried, self.down = [], 0, False
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if self.down:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.target))
                self.ends += [near, far]
                for route in ((near, far, False), (far, near, True)):
                    route[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.pump, args=route, daemon=True).start()

    def pump(self, source, sink, is_download):
        with suppress(OSError):
            while data := source.recv(16384):
                if is_download and self.bytes_per_second:
                    time.sleep(len(data) / self.bytes_per_second)
                self.carried += len(data) * is_download
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        self.down = True
        while self.ends:
            with self.ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        with self.listener:
            self.listener.shutdown(socket.SHUT_RDWR)
