"""Scenes: the one description of a picture."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from ._engine import ENGINE_OPTIONS, Engine, Path, Supplied
from ._errors import UsageError
from ._native import Handle, lib

_Shape = ctypes.c_int * 3
_NoBytes = ctypes.c_char * 0


class Scene:
    """A source and view options. It keeps its caches, so later pictures are much faster.

    `source` is a path, an address, "demo:organoid", an array or a list of them, a data frame, an
    `Image`, `Marks`, or another scene. Keywords are the command's options with `_` for `-`; see
    `ziggurat.options()`. Options given to a method apply to that call alone.

    It is safe to use from several threads, and can be pickled.
    """

    _last_shape: tuple[int, ...] = (1, 0, 0)

    def __init__(self, source: Any, *, engine: Engine | None = None, **options: Any) -> None:
        settings = {key: options.pop(key) for key in ENGINE_OPTIONS if key in options}
        if engine and settings:
            raise UsageError(f"{min(settings)} is set on the engine that was given")
        if isinstance(source, Scene):
            if engine not in (None, source.engine):
                raise UsageError("a scene cannot move to another engine")
            source = Recipe(source).build(**settings) if settings else source
            self.engine: Engine = source.engine
            self._handle: Handle = source._handle
        else:
            self.engine = engine or Engine(**settings)
            self._handle = _open(
                self.engine, lib.zg_scene_open, self.engine._source_name(source, "image")
            )
        self.update(**options)

    @classmethod
    def from_json(cls, text: str, engine: Engine | None = None) -> Scene:
        """From what `to_json` gives. For a file, pass its path as the source."""
        engine = engine or Engine()
        return cls._wrap(engine, _open(engine, lib.zg_scene_from_json, text))

    @classmethod
    def _wrap(cls, engine: Engine, handle: Handle) -> Scene:
        scene = cls.__new__(cls)
        scene.engine, scene._handle = engine, handle
        return scene

    def _changed(self, options: Mapping[str, Any]) -> Handle:
        """A copy with the options applied. A scene's own handle never changes, so needs no lock."""
        copy = Handle(lib.zg_scene_close, self.engine._handle)
        native.call(lib.zg_scene_copy, self._handle, ctypes.byref(copy))
        if options:
            native.call(lib.zg_scene_update, copy, native.to_json(self.engine._with_names(options)))
        return copy

    def update(self, **options: Any) -> Scene:
        """Changes the scene, and returns it. After an error it is as it was."""
        if options:
            self._handle = self._changed(options)
        return self

    def copy(self, **options: Any) -> Scene:
        """An independent scene that shares this one's caches."""
        return self._wrap(self.engine, self._changed(options))

    def resolve(self) -> Scene:
        """Fixes the automatic choices, so that a new angle or size no longer changes the zoom."""
        self._handle = self._resolved({})
        return self

    def _resolved(self, options: Mapping[str, Any]) -> Handle:
        handle = self._changed(options)
        with self.engine._working() as cancel:
            native.call(lib.zg_scene_resolve, handle, cancel)
        return handle

    def _draw(self, dtype: type, out: NDArray[Any] | None, options: Mapping[str, Any]) -> Any:
        """One call of the library, unless the shape differs from that of the last result."""
        if out is not None and (out.dtype != dtype or out.ndim != 3 or not out.flags.carray):
            raise UsageError(f"out must be a writable {dtype.__name__} array in C order, of 3 axes")
        text = native.to_json(self.engine._with_names(options)) if options else None
        handle, result = self._handle, np.empty(self._last_shape, dtype) if out is None else out
        with self.engine._working() as cancel:
            while True:
                shape = _Shape(*result.shape)
                pixels = ctypes.byref(_NoBytes.from_buffer(result.data))
                arguments = handle, text, dtype is np.float32, pixels, shape, cancel
                native.call(lib.zg_python_render, *arguments)
                self._last_shape = tuple(shape)
                if tuple(shape) == result.shape:
                    return result
                if out is not None:
                    raise UsageError(f"out has shape {out.shape}, but must have {tuple(shape)}")
                result = np.empty(tuple(shape), dtype)

    def render(self, *, out: NDArray[np.uint8] | None = None, **options: Any) -> NDArray[np.uint8]:
        """The finished picture, of shape (height, width, 3)."""
        picture: NDArray[np.uint8] = self._draw(np.uint8, out, options)
        return picture

    def values(
        self, *, out: NDArray[np.float32] | None = None, **options: Any
    ) -> NDArray[np.float32]:
        """Data values before any window, of shape (channels, height, width); NaN where none is."""
        values: NDArray[np.float32] = self._draw(np.float32, out, options)
        return values

    def write(self, output: Path, **options: Any) -> None:
        """Draws into a .png, .jpg or .npy file, which appears whole or not at all."""
        handle = self._changed(options)
        with self.engine._working() as cancel:
            native.call(lib.zg_render_file, handle, native.encode(output), cancel)

    def _write_drawn(self, picture: NDArray[np.uint8], output: Path) -> None:
        """As `write`, without drawing the picture again."""
        if str(output).lower().endswith(".npy"):
            return self.write(output)
        pixels = ctypes.c_void_p(picture.ctypes.data)
        return native.call(lib.zg_save_picture, self._resolved({}), pixels, native.encode(output))

    def _picture_or_file(self, output: Path | None) -> NDArray[np.uint8] | None:
        if output is None:
            return self.render()
        self.write(output)
        return None

    def pick(self, pixel: Iterable[int], **options: Any) -> dict[str, Any]:
        """What is drawn at (column, row): "world", "values", "labels" and "marks".

        Label ids are integers here.
        """
        column, row = (ctypes.c_int(min(max(index, -1), 1 << 30)) for index in pixel)
        picked = self._ask(lib.zg_pick, self._resolved(options), column, row)
        return {**picked, "labels": {name: int(id) for name, id in picked["labels"].items()}}

    def describe(self) -> dict[str, Any]:
        """World bounds and unit, and each layer's axes, levels, times and histograms."""
        return dict(self._ask(lib.zg_scene_describe, self._resolved({})))

    def arguments(self) -> list[str]:
        """What `ziggurat render` needs, before `-o`, to give this picture."""
        return list(self._ask(lib.zg_scene_to_arguments, self._resolved({})))

    def _ask(self, function: Any, *arguments: Any) -> Any:
        with self.engine._working():
            return json.loads(native.call_for_text(function, *arguments))

    def to_json(self) -> str:
        """The scene as it stands, with "auto" for what has not been resolved."""
        return native.call_for_text(lib.zg_scene_to_json, self._handle)

    def save(self, path: Path) -> None:
        """Writes the resolved scene as JSON, as `--save-scene` does."""
        handle = self._resolved({})
        with self.engine._working():
            native.call(lib.zg_scene_save, handle, native.encode(path))

    def stats(self) -> dict[str, Any]:
        """Those of its engine."""
        return self.engine.stats()

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe.build, (Recipe(self),)

    def __copy__(self) -> Scene:
        return self.copy()

    def __repr__(self) -> str:
        form = json.loads(self.to_json())
        names = ", ".join(layer["name"] for layer in form["layers"])
        return f"<ziggurat.Scene: {form['mode']} of {names}>"

    def _repr_png_(self) -> bytes:
        return encode_png(self.render(), self.engine)


class Recipe:
    """What another engine or process needs to build a scene again."""

    def __init__(self, scene: Scene) -> None:
        engine = scene.engine
        self.json = scene.to_json()
        self.settings = engine._settings
        used = {layer["source"] for layer in json.loads(self.json)["layers"]}
        self.supplied: dict[str, Supplied] = {
            name: source for name, source in engine._supplied.items() if name in used
        }
        self.addresses = [a for a in engine._addresses if _path_part(a) in map(_path_part, used)]

    def build(self, **settings: Any) -> Scene:
        engine = Engine(**{**self.settings, **settings})
        for name, source in self.supplied.items():
            engine._add(name, source)
        for address in self.addresses:
            _open(engine, lib.zg_scene_open, engine._source_name(address, "image"))
        return Scene.from_json(self.json, engine)


def _path_part(address: str) -> str:
    """What stays of an address however much of its secrets has been taken out."""
    return address.split("#")[0].split("?")[0].split("://")[-1].split("@")[-1].rstrip("/")


def _open(engine: Engine, function: Any, text: str) -> Handle:
    with engine._working():
        return native.opened(function, lib.zg_scene_close, engine._handle, native.encode(text))


def shape_of(handle: Handle) -> tuple[int, int, int]:
    """Width, height and shown channels."""
    width, height, channels = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    lib.zg_scene_shape(handle, ctypes.byref(width), ctypes.byref(height), ctypes.byref(channels))
    return width.value, height.value, channels.value


def encode_png(picture: NDArray[np.uint8], engine: Engine) -> bytes:
    picture = np.ascontiguousarray(picture)
    data, size = ctypes.c_void_p(), ctypes.c_size_t()
    height, width, _ = picture.shape
    pixels = ctypes.c_void_p(picture.ctypes.data)
    results = ctypes.byref(data), ctypes.byref(size)
    native.call(lib.zg_encode, engine._handle, pixels, width, height, 0, *results)
    try:
        return ctypes.string_at(data, size.value)
    finally:
        lib.zg_free(data)
