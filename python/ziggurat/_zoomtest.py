"""The zoom instruments, for a scene, for finished frames or for any render function."""

from __future__ import annotations

import ctypes
import html
import json
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from . import _work as work
from ._engine import ENGINE_OPTIONS, Engine, Path
from ._errors import UnknownOptionError, UsageError
from ._native import Handle, lib
from ._scene import Scene


class ZoomReport:
    """What a zoom test found. Index it as report.json: `report["tone"]`, `report["spikes"]`."""

    def __init__(self, test: Handle) -> None:
        self._test = test
        self.passed: bool = lib.zg_zoomtest_passed(test)
        self.verdict: str = lib.zg_zoomtest_verdict(test).decode(errors="replace").strip()
        self.data: dict[str, Any] = json.loads(native.call_for_text(lib.zg_zoomtest_json, test))

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def html(self) -> str:
        """The self-contained page."""
        return native.call_for_text(lib.zg_zoomtest_html, self._test)

    def save(self, folder: Path) -> None:
        """Writes report.html and report.json."""
        native.call(lib.zg_zoomtest_save, self._test, native.encode(folder))

    def __repr__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        return f'<iframe sandbox srcdoc="{page}" width="100%" height="720"></iframe>'


def zoomtest(
    source: Any = None,
    *,
    images: Path | Sequence[Any] | NDArray[Any] | None = None,
    output: Path | None = None,
    progress: work.ProgressFunction | None = None,
    **options: Any,
) -> ZoomReport:
    """Measures whether a zoom pops. Keywords are the options of `ziggurat zoomtest`.

    Of a source or scene: `zoomtest(source, zoom_to=0.1)`.
    Of finished frames, as arrays, a video or "DIR/%04d.png": `zoomtest(images=frames, ratio=0.95)`.
    Of a function from a pixel size to a picture: `zoomtest(draw, pixel_size=10, zoom_to=0.1)`.
        If it takes `pan`, (right, down) in whole pixels, the pan test runs too. If it takes
        `freeze` and `freeze_at`, or `layer`, name what they may be in `suspects` or `layers`.
    """
    own = work.take_own_options(lib.zg_zoomtest_options, options)
    if images is None and _looks_like_frames(source):
        source, images = None, source
    if (source is None) == (images is None):
        raise UsageError("zoomtest needs either a source or images")
    if images is None and not callable(source):
        scene = Scene(source, **options)
        engine = scene.engine
        test = native.opened(lib.zg_zoomtest_open, lib.zg_zoomtest_close, scene._handle)
    else:
        engine = Engine(**{key: options.pop(key) for key in ENGINE_OPTIONS if key in options})
        test = _open_foreign(engine, source if images is None else images, own, options)
    work.set_options(lib.zg_zoomtest_set, test, own)
    work.run(engine, progress, lib.zg_zoomtest_run, test)
    report = ZoomReport(test)
    if output is not None:
        report.save(output)
    return report


def _looks_like_frames(source: Any) -> bool:
    """A stack of RGB pictures, or a list of arrays of one shape, which no pyramid is."""
    if isinstance(source, np.ndarray):
        return source.ndim == 4 and source.shape[3] == 3
    if not isinstance(source, list | tuple) or len(source) < 2:
        return False
    return np.shape(source[0]) == np.shape(source[1])


def _open_foreign(
    engine: Engine, subject: Any, own: dict[str, Any], options: dict[str, Any]
) -> Handle:
    pixel_size = float(options.pop("pixel_size", 1))
    names = [list(options.pop(key, ())) for key in ("suspects", "layers")]
    if options:
        raise UnknownOptionError(f"'{min(options)}' is an option only for a source or scene")
    if isinstance(subject, str | os.PathLike):
        opening = lib.zg_zoomtest_open_images, lib.zg_zoomtest_close
        return native.opened(*opening, engine._handle, native.encode(subject))
    if callable(subject):
        draw, pans = _adapt(subject)
        own.setdefault("instruments", "all" if pans else "pop,floors,freeze,look")
    else:
        frames = subject if hasattr(subject, "__len__") else list(subject)
        if "ratio" not in own or not 2 <= own.setdefault("frames", len(frames)) <= len(frames):
            raise UsageError("a test of frames needs two or more of them, and their `ratio`")
        own.setdefault("instruments", "pop,floors,look")

        def draw(request: native.FrameRequest) -> Any:
            return frames[request.index]

    return _open_drawing(engine, draw, pixel_size, *names)


def _adapt(function: Callable[..., Any]) -> tuple[Callable[[native.FrameRequest], Any], bool]:
    """Passes a render function only the keywords that it names. Says whether `pan` is one."""
    import inspect

    named = inspect.signature(function).parameters

    def draw(request: native.FrameRequest) -> Any:
        offered = {
            "pan": tuple(request.pan),
            "freeze": request.freeze and request.freeze.decode(),
            "freeze_at": request.freeze_at,
            "layer": request.layer and request.layer.decode(),
        }
        return function(request.pixel_size, **{k: v for k, v in offered.items() if k in named})

    return draw, "pan" in named


def _open_drawing(
    engine: Engine,
    draw: Callable[[native.FrameRequest], Any],
    pixel_size: float,
    suspects: list[str],
    layers: list[str],
) -> Handle:
    shape = _as_rgb(draw(native.FrameRequest(pixel_size=pixel_size))).shape

    def fill(_number: int, request: int, _second: int, out: int) -> None:
        picture = _as_rgb(draw(native.FrameRequest.from_address(request)))
        if picture.shape != shape:
            raise UsageError(f"a frame has shape {picture.shape[:2]}, but the first {shape[:2]}")
        native.array_at(out, shape, picture.dtype)[:] = picture

    callback = native.Callback(fill, engine._failures)
    source = native.FrameSource(
        callback.user,
        shape[1],
        shape[0],
        pixel_size,
        native.address_of(lib.zg_python_draw),
        native.text_list(suspects),
        native.text_list(layers),
    )
    opening = lib.zg_zoomtest_open_source, lib.zg_zoomtest_close
    test = native.opened(*opening, engine._handle, ctypes.pointer(source))
    test.needs.append(callback)
    return test


def _as_rgb(frame: Any) -> NDArray[np.uint8]:
    """From grey, RGB or RGBA; as uint8, or as floats from 0 to 1."""
    picture = np.asarray(frame)
    if picture.dtype.kind in "fb" and np.all((picture >= -1e-3) & (picture <= 1 + 1e-3)):
        picture = np.rint(picture * 255.0).astype(np.uint8)
    if picture.ndim == 2:
        picture = picture[..., None]
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] not in (1, 3, 4):
        raise UsageError(
            "a frame is grey, RGB or RGBA, as uint8 or floats from 0 to 1; this one is "
            f"{picture.dtype} of shape {np.shape(frame)}"
        )
    return np.broadcast_to(picture[..., :3], (*picture.shape[:2], 3))
