"""The interactive viewer, in a browser or inline in a notebook."""

from __future__ import annotations

import atexit
import ctypes
import html
import os
import sys
import threading
from typing import Any

from . import _native as native
from ._errors import Error
from ._native import lib
from ._scene import Recipe, Scene


class Viewer:
    """A viewer that serves on threads of its own until it is closed, or Python ends."""

    def __init__(self, scene: Scene, host: str | None, port: int, height: int) -> None:
        self._handle = ctypes.c_void_p()
        with scene.engine._working() as cancel:
            settings = native.ViewerSettings(host.encode() if host else None, port, cancel)
            arguments = scene.engine._handle, scene._handle, ctypes.byref(settings)
            native.call(lib.zg_viewer_start, *arguments, ctypes.byref(self._handle))
            self._scene: Scene | None = scene
            self._height, self._process = height, os.getpid()
            self._closing, self._closed = threading.Lock(), threading.Event()
            atexit.register(self.close)
        self.address: str = lib.zg_viewer_address(self._handle).decode()
        self.port: int = lib.zg_viewer_port(self._handle)

    def wait(self) -> None:
        """Serves until Ctrl-C, or until another thread closes the viewer."""
        with self:
            self._closed.wait()

    def close(self) -> None:
        if os.getpid() != self._process:  # the child of a fork has none of its threads
            return
        with self._closing:
            lib.zg_viewer_stop(ctypes.byref(self._handle))
            self._scene = None
        self._closed.set()
        atexit.unregister(self.close)

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<ziggurat.Viewer at {self.address}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{html.escape(self.address)}" width="100%" height="{self._height:d}" '
            'style="border: 0" allow="clipboard-write; fullscreen"></iframe>'
        )


def view(
    source: Any,
    *,
    port: int = 0,
    host: str | None = None,
    no_browser: bool = False,
    height: int = 640,
    **options: Any,
) -> Viewer:
    """Starts the viewer and returns at once.

    A notebook shows the result inline, `height` pixels high. Elsewhere it opens in the browser; a
    script then calls `wait()`.
    """
    shares_engine = isinstance(source, Scene) or "engine" in options
    scene = Scene(source, **options)
    # The viewer seals its engine against new sources, so it gets one of its own.
    viewer = Viewer(Recipe(scene).build() if shares_engine else scene, host, port, height)
    if not no_browser and "ipykernel" not in sys.modules:
        try:
            native.call(lib.zg_viewer_open_browser, viewer._handle)
        except Error:
            print(f"Open {viewer.address}", file=sys.stderr)
    return viewer
