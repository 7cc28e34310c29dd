"""Arrays and data frames as points and strokes."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native as native
from ._errors import UsageError


def is_table(value: object) -> bool:
    """Whether it is a data frame, a mapping of columns or a structured array."""
    has_fields = getattr(getattr(value, "dtype", None), "names", None)
    return bool(has_fields) or isinstance(value, Mapping) or hasattr(value, "columns")


class Marks:
    """A table of points or strokes, copied when a scene first shows it.

    table: a data frame (pandas, polars or Arrow), a mapping of columns, a structured array, or an
        array with a row for each point.
    columns: the names of an array's columns, as "xyz" or a list. The default is "yx" or "zyx",
        the order of an image's axes.
    name: of its layer.
    Other keywords add columns. Names mean what they do in a CSV header: x, y, z, t, radius, track.
    """

    def __init__(
        self,
        table: Any,
        columns: str | Sequence[str] | None = None,
        *,
        name: str | None = None,
        **more: Any,
    ) -> None:
        self.name = name
        named = {**_split(table, columns), **more}
        self.columns = {key: np.asarray(values) for key, values in named.items()}
        shapes = {values.shape for values in self.columns.values()}
        if len(shapes) != 1 or len(shapes.pop()) != 1:
            raise UsageError("marks need columns that are flat and equally long")

    def _add_to(self, engine: native.Handle, name: str, failures: list[BaseException]) -> None:
        encoded = {key: _encode(values) for key, values in self.columns.items()}
        columns = [
            native.MarkColumn(
                native.encode(key),
                native.DTYPES.index(values.dtype),
                values.ctypes.data,
                values.strides[0],
                native.text_list(categories) if categories else None,
                len(categories),
            )
            for key, (values, categories) in encoded.items()
        ]
        native.call(
            native.lib.zg_engine_add_marks,
            engine,
            native.encode(name),
            (native.MarkColumn * len(columns))(*columns),
            ctypes.c_size_t(len(columns)),
            ctypes.c_size_t(len(next(iter(self.columns.values())))),
        )


def _split(table: Any, columns: str | Sequence[str] | None) -> dict[str, Any]:
    if is_table(table):
        if columns is not None:
            raise UsageError("a table names its own columns; choose among them with mark_columns")
        keys = getattr(table, "column_names", getattr(table, "columns", None))
        if keys is None:
            keys = table if isinstance(table, Mapping) else table.dtype.names
        return {str(key): table[key] for key in keys}
    points = np.asarray(table)
    width = points.shape[1] if points.ndim == 2 else 0
    if columns is None and width in (2, 3):
        columns = "zyx"[-width:]
    if columns is None or len(columns) != width:
        raise UsageError(f"an array of shape {points.shape} needs a name for each of its columns")
    return dict(zip(columns, points.T))


def _encode(values: np.ndarray[Any, Any]) -> tuple[np.ndarray[Any, Any], list[str]]:
    """Numbers that the library can read, and the texts that they stand for, if they do."""
    if values.dtype.kind in "mM":
        values = (values - (values.min() if values.dtype.kind == "M" else 0)) / np.timedelta64(
            1, "s"
        )
    if values.dtype.kind in "iuf":
        dtype = np.dtype(np.float64) if values.dtype == np.float16 else values.dtype
        dtype = dtype.newbyteorder("=") if dtype.itemsize <= 8 else np.dtype(np.float64)
        in_place = values.flags.aligned and values.strides[0] != 0
        return values.astype(dtype, copy=not in_place), []
    places: dict[Any, int] = {}
    codes = [places.setdefault(item, len(places)) for item in map(_text, values.tolist())]
    return np.array(codes, np.int32), list(places)


def _text(item: object) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    return "" if item is None or str(item) in ("nan", "<NA>") else str(item)
