"""One call for each command. Keywords are its options, with `_` for `-`."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from . import _work as work
from ._engine import Engine, Path
from ._errors import UsageError
from ._movie import Movie
from ._native import lib
from ._scene import Scene

_REPORT_JSON = 1


def _take_records(options: dict[str, Any]) -> dict[str, Path | None]:
    return {key: options.pop(key, None) for key in ("save_scene", "stats")}


def _write_records(scene: Scene, records: Mapping[str, Path | None]) -> None:
    if path := records["save_scene"]:
        scene.save(path)
    if path := records["stats"]:
        native.call(lib.zg_engine_save_stats, scene.engine._handle, native.encode(path))


def render(source: Any, output: Path | None = None, **options: Any) -> NDArray[np.uint8]:
    """The finished picture, of shape (height, width, 3); also written to `output` if given.

    `render("embryo.ome.zarr", mode="mip", size=(800, 600), azimuth=30)`. For several pictures of
    one source, keep a `Scene`.
    """
    records = _take_records(options)
    scene = Scene(source, **options)
    picture = scene.render()
    if output is not None:
        scene._write_drawn(picture, output)
    _write_records(scene, records)
    return picture


def values(source: Any, **options: Any) -> NDArray[np.float32]:
    """Data values before any window, of shape (channels, height, width); NaN where none is."""
    records = _take_records(options)
    scene = Scene(source, **options)
    result = scene.values()
    _write_records(scene, records)
    return result


def pick(source: Any, pixel: Iterable[int], **options: Any) -> dict[str, Any]:
    """What is drawn at (column, row): "world", "values", "labels" and "marks"."""
    return Scene(source, **options).pick(pixel)


def movie(
    source: Any,
    output: Path,
    *,
    client: Any = None,
    progress: work.ProgressFunction | None = None,
    **options: Any,
) -> None:
    """Writes "NAME.mp4" or numbered files such as "DIR/%04d.png". For arrays, iterate a `Movie`.

    With a `distributed.Client`, its workers draw the frames.
    """
    records = _take_records(options)
    film = Movie(source, **options)
    film.write(output, client=client, progress=progress)
    _write_records(film.scene, records)


def render_many(
    sources: Iterable[Any],
    outputs: Sequence[Path] | None = None,
    *,
    client: Any = None,
    **options: Any,
) -> list[NDArray[np.uint8]]:
    """A picture of each source or scene, in order, all with the same options.

    With `outputs`, each goes to its file and none is returned. With a `distributed.Client`, its
    workers draw them.
    """
    if isinstance(sources, str | os.PathLike):
        raise UsageError("render_many takes a list of sources")
    sources = list(sources)
    files: Sequence[Path | None] = [None] * len(sources) if outputs is None else outputs
    if len(files) != len(sources):
        raise UsageError(f"there are {len(sources)} sources, but {len(files)} outputs")
    jobs = list(zip(sources, files))
    if client is None:
        pictures = [Scene(source, **options)._picture_or_file(file) for source, file in jobs]
    else:
        from . import _cluster

        pictures = _cluster.render_many(client, jobs, options)
    return [picture for picture in pictures if picture is not None]


def _report(function: Any, source: Any, settings: Mapping[str, Any], *more: Any) -> dict[str, Any]:
    engine, text = Engine(**settings), ctypes.c_void_p()
    name = native.encode(engine._source_name(source, "image"))
    with engine._working() as cancel:
        native.call(function, engine._handle, name, _REPORT_JSON, ctypes.byref(text), *more, cancel)
        return dict(json.loads(native.take_text(text)))


def info(source: Any, **settings: Any) -> dict[str, Any]:
    """What `ziggurat info --json` prints: axes, levels, channels, labels and advice."""
    return _report(lib.zg_info, source, settings)


def check(source: Any, **settings: Any) -> dict[str, Any]:
    """What `ziggurat check --json` prints: where each coarse level really sits.

    "fault" is true if one is not where its metadata says.
    """
    fault = ctypes.c_bool()
    report = _report(lib.zg_check, source, settings, ctypes.byref(fault))
    return {**report, "fault": fault.value}


def devices() -> list[Any]:
    """What `device` can name."""
    return list(json.loads(native.call_for_text(lib.zg_devices)))


def options() -> dict[str, dict[str, Any]]:
    """Every view and engine keyword, with its help, default, range and choices."""
    return {row["name"].replace("-", "_"): row for row in work.option_rows(lib.zg_options)}
