"""The engine: threads, device, caches and open sources."""

from __future__ import annotations

import ctypes
import json
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _native as native
from ._errors import Error, Notice, UsageError
from ._image import Image, is_array, is_pyramid
from ._marks import Marks, is_table
from ._native import lib

Path: TypeAlias = str | os.PathLike[str]
Supplied: TypeAlias = Image | Marks

ENGINE_OPTIONS = ("device", "threads", "memory")
_DEFAULT_NAMES = {"image": "array", "labels": "label_array", "marks": "marks"}


class Engine:
    """What scenes share: threads, the device, open sources and caches.

    Each scene has its own unless it is given one. It is safe to use from several threads.
    """

    def __init__(
        self,
        device: str | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> None:
        given = zip(ENGINE_OPTIONS, (device, threads, memory))
        self._settings: dict[str, Any] = {key: value for key, value in given if value is not None}
        self._handle = native.opened(lib.zg_engine_open, lib.zg_engine_close)
        for key, value in self._settings.items():
            native.call(lib.zg_engine_set, self._handle, key.encode(), native.encode(str(value)))
        self._failures: list[BaseException] = []
        self._supplied: dict[str, Supplied] = {}
        self._names: dict[tuple[int, ...], tuple[str, object]] = {}  # by the ids of what was given
        self._addresses: set[str] = set()  # with their secrets, which a scene's JSON lacks
        self._adding = threading.RLock()

    def stats(self) -> dict[str, Any]:
        """What `--stats` writes, counted since the engine opened."""
        stats: dict[str, Any] = json.loads(native.call_for_text(lib.zg_engine_stats, self._handle))
        return stats

    def _working(self) -> _Work:
        return _Work(self)

    def _source_name(self, source: Any, role: str) -> str:
        """The SOURCE for a path, an address, or something in memory, which is added once."""
        if isinstance(source, str | os.PathLike):
            text: str = os.fspath(source)
            if "://" in text and role != "marks":
                self._addresses.add(text)
            return os.path.expanduser(text)
        key = (role == "marks", *map(id, source if is_pyramid(source) else [source]))
        with self._adding:
            if key not in self._names:
                supplied = _as_supplied(source, role)
                name = stem = supplied.name or _DEFAULT_NAMES["marks" if key[0] else role]
                for repeat in range(2, len(self._supplied) + 2):
                    name = f"{stem}-{repeat}" if name in self._supplied else name
                self._add(name, supplied)
                self._names[key] = name, source
            return self._names[key][0]

    def _add(self, name: str, supplied: Supplied) -> None:
        supplied._add_to(self._handle, name, self._failures)
        self._supplied[name] = supplied

    def _with_names(self, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """The options, with each source among them replaced by its name."""
        if _DEFAULT_NAMES.keys().isdisjoint(options):
            return options
        return {
            key: self._named(value, key) if key in _DEFAULT_NAMES else value
            for key, value in options.items()
        }

    def _named(self, value: Any, role: str) -> Any:
        if value is None:
            return None
        if isinstance(value, Mapping) and role in value:
            return self._with_names(value)
        if isinstance(value, list | tuple) and not _is_one_source(value, role):
            return [self._named(item, role) for item in value]
        return self._source_name(value, role)


class _Work(native.Interruptible):
    """Around a call that reads or draws: also raises a callback's exception, and gives notices."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        super().__exit__(kind, error, traceback)
        failures = self._engine._failures
        if isinstance(error, Error) and failures and "a Python function raised" in str(error):
            raise failures[-1] from failures[-1].__cause__
        while not error and (notice := lib.zg_engine_notice(self._engine._handle)):
            warnings.warn(native.take_text(ctypes.c_void_p(notice)), Notice, _user_depth())


def _is_one_source(items: list[Any] | tuple[Any, ...], role: str) -> bool:
    if role == "marks":  # rows of coordinates
        return bool(items) and all(isinstance(item, list | tuple) for item in items)
    return is_pyramid(items)


def _as_supplied(source: Any, role: str) -> Supplied:
    if isinstance(source, Image | Marks):
        return source
    if role == "marks" or is_table(source):
        return Marks(source)
    if is_array(source) or isinstance(source, list | tuple):
        return Image(source, labels=role == "labels")
    raise UsageError(
        f"a {type(source).__name__} is no source: give a path, an address, an array, a list of "
        "arrays or a data frame"
    )


def _user_depth() -> int:
    """The stack level of the first caller outside this package."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals["__name__"].split(".")[0] == "ziggurat":
        frame, depth = frame.f_back, depth + 1
    return depth
