"""What movies and zoom tests share: their own options, and progress."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native as native
from ._engine import Engine


class Progress(NamedTuple):
    """How far a stage of the work, such as "frames", has come."""

    stage: str
    done: int
    total: int
    seconds_left: float | None


ProgressFunction: TypeAlias = Callable[[Progress], object]

_ProgressType = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(native.ProgressStruct))
_JOINERS = {"part": "/", "range": ":"}


def option_rows(function: Any) -> list[dict[str, Any]]:
    return list(json.loads(native.call_for_text(function)))


def take_own_options(function: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Moves the options that `function` lists out of `options`."""
    names = [row["name"].replace("-", "_") for row in option_rows(function)]
    taken = {name: options.pop(name) for name in names if name in options}
    return {name: value for name, value in taken.items() if value is not None}


def set_options(function: Any, handle: native.Handle, options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        items = value if isinstance(value, list | tuple) else [value]
        texts = [os.fspath(i) if isinstance(i, os.PathLike) else str(i) for i in items]
        for text in texts if name == "mask" else [_JOINERS.get(name, ",").join(texts)]:
            native.call(function, handle, name.replace("_", "-").encode(), native.encode(text))


def run(
    engine: Engine,
    progress: ProgressFunction | None,
    function: Any,
    *arguments: Any,
    user: ctypes.c_void_p | None = None,
) -> None:
    """Calls a function that ends with progress, user and cancel. An exception from `progress`
    stops the work, and is raised here."""
    failures: list[BaseException] = []
    with engine._working() as interrupt:
        own_cancel = ctypes.c_int()
        cancel = interrupt or ctypes.byref(own_cancel)

        def report(_: int, pointer: Any) -> None:
            now = pointer.contents
            left = now.seconds_left if now.seconds_left >= 0 else None
            try:
                if progress and not failures:
                    progress(Progress(now.stage.decode(), now.done, now.total, left))
            except BaseException as failure:
                failures.append(failure)
                native.lib.zg_cancel_request(cancel)

        try:
            native.call(function, *arguments, progress and _ProgressType(report), user, cancel)
        finally:
            if failures:
                raise failures[0] from None
