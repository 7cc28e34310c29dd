"""The C library, through ctypes, which releases the GIL for the length of each call."""

from __future__ import annotations

import _signal  # `signal` wraps it in enums, which cost a warm frame more than all else here
import ctypes
import json
import os
import threading
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np

from ._errors import UsageError, error_for

MAX_RANK = 8
_DEFAULT_HANDLER = _signal.default_int_handler

# By zg_dtype.
DTYPES = tuple(np.dtype(code) for code in "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())  # noqa: SIM905

lib = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libziggurat-python.so"))
lib.zg_version.restype = c_char_p
lib.zg_engine_notice.restype = c_void_p
lib.zg_viewer_address.restype = c_char_p
lib.zg_zoomtest_passed.restype = c_bool
lib.zg_zoomtest_verdict.restype = c_char_p
lib.zg_python_watch_interrupt.restype = c_void_p
lib.zg_python_unwatch_interrupt.restype = c_bool

_Lengths = c_int64 * MAX_RANK
_Numbers = c_double * MAX_RANK


class ErrorStruct(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1024))


class SourceAxis(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("unit", c_char_p), ("step", c_double), ("origin", c_double))


class SourceLevel(ctypes.Structure):
    _fields_ = (
        ("shape", _Lengths),
        ("chunk", _Lengths),
        ("scale", _Numbers),
        ("shift", _Numbers),
        ("data", c_void_p),
        ("stride", _Lengths),
    )


class SourceChannel(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("color", ctypes.c_uint32), ("window", c_double * 2))


class SourceStruct(ctypes.Structure):
    _fields_ = (
        ("rank", c_int),
        ("axes", SourceAxis * MAX_RANK),
        ("dtype", c_int),
        ("is_labels", c_bool),
        ("levels", POINTER(SourceLevel)),
        ("level_count", c_int),
        ("channels", POINTER(SourceChannel)),
        ("channel_count", c_size_t),
        ("read", c_void_p),
        ("close", c_void_p),
        ("user", c_void_p),
    )


class MarkColumn(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int),
        ("data", c_void_p),
        ("stride", ctypes.c_ssize_t),
        ("categories", POINTER(c_char_p)),
        ("category_count", c_size_t),
    )


class ProgressStruct(ctypes.Structure):
    _fields_ = (
        ("stage", c_char_p),
        ("done", c_int64),
        ("total", c_int64),
        ("reused", c_int64),
        ("seconds_left", c_double),
    )


class FrameRequest(ctypes.Structure):
    _fields_ = (
        ("index", c_int),
        ("width", c_int),
        ("height", c_int),
        ("pixel_size", c_double),
        ("pan", c_int * 2),
        ("freeze", c_char_p),
        ("freeze_at", c_double),
        ("layer", c_char_p),
    )


class FrameSource(ctypes.Structure):
    _fields_ = (
        ("user", c_void_p),
        ("width", c_int),
        ("height", c_int),
        ("pixel_size", c_double),
        ("draw", c_void_p),
        ("suspects", POINTER(c_char_p)),
        ("layers", POINTER(c_char_p)),
        ("internals", c_void_p),
        ("trace", c_void_p),
        ("draw_patch", c_void_p),
    )


class ViewerSettings(ctypes.Structure):
    _fields_ = (("host", c_char_p), ("port", c_int), ("cancel", c_void_p))


def encode(text: str | os.PathLike[str]) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise UsageError(f"{text!r} has a zero byte in it")
    return data


def text_list(texts: list[str]) -> ctypes.Array[c_char_p]:
    """Ends with NULL."""
    return (c_char_p * (len(texts) + 1))(*map(encode, texts))


def address_of(function: Any) -> c_void_p:
    return ctypes.cast(function, c_void_p)


def array_at(address: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    size = int(np.prod(shape)) * dtype.itemsize
    return np.ndarray(shape, dtype, memoryview((ctypes.c_char * size).from_address(address)))


def call(function: Any, *arguments: Any) -> None:
    """Adds the `zg_error *`, and raises what comes back in it."""
    error = ErrorStruct()
    status = function(*arguments, ctypes.byref(error))
    if status:
        raise error_for(status, error.message.decode(errors="replace"))


def take_text(pointer: c_void_p) -> str:
    try:
        return ctypes.string_at(pointer).decode(errors="surrogateescape")
    finally:
        lib.zg_free(pointer)


def call_for_text(function: Any, *arguments: Any) -> str:
    text = c_void_p()
    call(function, *arguments, ctypes.byref(text))
    return take_text(text)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be the value of an option")


_to_json = json.JSONEncoder(default=_plain, ensure_ascii=False).encode


def to_json(value: Any) -> bytes:
    return _to_json(value).encode(errors="surrogateescape")


class Handle(c_void_p):
    """An object of the library. It closes with its last reference, so never during a call."""

    def __init__(self, close: Any, *needs: object) -> None:
        self._close = close
        self.needs = list(needs)

    def __del__(self, byref: Any = ctypes.byref) -> None:  # globals may be gone at exit
        self._close(byref(self))


def opened(function: Any, close: Any, *arguments: Any) -> Handle:
    """What `function` opens. It keeps its arguments alive."""
    handle = Handle(close, *arguments)
    call(function, *arguments, ctypes.byref(handle))
    return handle


class Interruptible:
    """Gives the `zg_cancel *` that Ctrl-C requests, and raises KeyboardInterrupt afterwards."""

    _cancel: c_void_p | None = None  # of the outermost call on the main thread

    _watches = False

    def __enter__(self) -> c_void_p | None:
        if threading.current_thread() is not threading.main_thread():
            return None
        if not Interruptible._cancel and _signal.getsignal(_signal.SIGINT) is _DEFAULT_HANDLER:
            self._watches = True
            try:
                Interruptible._cancel = c_void_p(lib.zg_python_watch_interrupt())
            except BaseException:
                Interruptible.__exit__(self, None, None, None)
                raise
        return Interruptible._cancel

    @staticmethod
    def check() -> None:
        """For a callback that waits: raises if the call that it serves has been interrupted."""
        cancel = Interruptible._cancel
        on_main = threading.current_thread() is threading.main_thread()
        if on_main and cancel and ctypes.cast(cancel, POINTER(c_int))[0]:
            raise KeyboardInterrupt

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._watches:
            Interruptible._cancel = None
            if lib.zg_python_unwatch_interrupt():
                raise KeyboardInterrupt from None


_CallbackType = ctypes.CFUNCTYPE(None, c_int64, c_void_p, c_void_p, c_void_p, POINTER(c_bool))


class Callback:
    """A Python function behind one of the callbacks in glue.c; `user` is what they are given.

    An exception cannot cross the library, so it goes to `failures` and the callback fails.
    """

    def __init__(
        self, function: Callable[[int, int, int, int], None], failures: list[BaseException]
    ) -> None:
        def guarded(number: int, first: int, second: int, out: int, done: Any) -> None:
            try:
                function(number, first, second, out)
            except BaseException as failure:
                failures[:] = [failure]
            else:
                done[0] = True

        self._pointer = _CallbackType(guarded)
        self.user = c_void_p(ctypes.addressof(self._pointer))
