"""Arrays as images. They are read lazily, a chunk at a time."""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native as native
from ._errors import UnsupportedError, UsageError

_COLORS = {"red": 0xFF0000, "green": 0x00FF00, "blue": 0x0000FF}


def is_array(value: object) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and hasattr(value, "__getitem__")


def is_pyramid(value: object) -> bool:
    """Whether it is a list of arrays that get smaller."""
    if not isinstance(value, list | tuple) or not value or not all(map(is_array, value)):
        return False
    sizes = [math.prod(level.shape) for level in value]
    return all(map(int.__gt__, sizes, sizes[1:]))


class Image:
    """An array, or a list of them from finest to coarsest, with what its shape does not say.

    An array is anything with `shape`, `dtype` and slicing: numpy, zarr, dask, xarray, h5py or
    nibabel. It must not change while a scene that shows it lives.

    axes: a letter or a name for each axis, such as "czyx". The default is the array's own names,
        else the last of t, c, z, y, x; but uint8 of shape (y, x, 3) is a colour photograph.
    voxel_size, origin: by axis name, or one for each space axis in the array's order.
    unit: of length, such as "micrometer". time_unit: of the "t" in `voxel_size`.
    channels: their names.
    labels: whether the values are label ids. Booleans are drawn as an image unless this is set.
    scales, shifts: for each level and axis: voxel u is centred on level-0 position
        scale * u + shift. By default the shapes give the scales, and levels are block averages.
    name: of its layer.
    """

    def __init__(
        self,
        data: Any,
        axes: str | Sequence[str] | None = None,
        *,
        voxel_size: Mapping[str, float] | Sequence[float] | None = None,
        origin: Mapping[str, float] | Sequence[float] | None = None,
        unit: str = "",
        time_unit: str = "",
        channels: Sequence[str] = (),
        labels: bool = False,
        scales: Sequence[Sequence[float]] | None = None,
        shifts: Sequence[Sequence[float]] | None = None,
        name: str | None = None,
    ) -> None:
        self.levels = list(data) if isinstance(data, list | tuple) else [data]
        if not is_pyramid(self.levels):
            raise UsageError("an image is an array, or a list of arrays from largest to smallest")
        rank = len(self.levels[0].shape)
        if not 2 <= rank <= native.MAX_RANK or any(len(a.shape) != rank for a in self.levels):
            raise UsageError(f"every level needs the same 2 to {native.MAX_RANK} axes")
        self.axes = _axis_names(self.levels[0], axes, labels)
        self.voxel_size = _by_axis("voxel_size", voxel_size, self.axes)
        self.origin = _by_axis("origin", origin, self.axes)
        if 0 in self.voxel_size.values():
            raise UsageError("voxel_size must not be 0")
        for rows in (scales, shifts):
            if rows is not None and np.shape(rows) != (len(self.levels), rank):
                raise UsageError("scales and shifts need a number for each level and axis")
        if shifts is not None and scales is None:
            raise UsageError("shifts need scales")
        self.unit, self.time_unit, self.channels = unit, time_unit, list(channels)
        self.labels, self.scales, self.shifts, self.name = labels, scales, shifts, name

    def _add_to(self, engine: native.Handle, name: str, failures: list[BaseException]) -> None:
        levels, rank = self.levels, len(self.axes)
        dtype = _element_type(levels[0])

        def read(level: int, start: int, size: int, out: int) -> None:
            starts, sizes = ((ctypes.c_int64 * rank).from_address(at) for at in (start, size))
            block = _fetch(levels[level], tuple(slice(a, a + n) for a, n in zip(starts, sizes)))
            if block.shape != tuple(sizes):
                raise ValueError(f"slicing {name} gave shape {block.shape}, not {tuple(sizes)}")
            np.copyto(native.array_at(out, block.shape, dtype), block, casting="safe")

        callback = native.Callback(read, failures)
        described = [self._describe_level(index, dtype) for index in range(len(levels))]
        channels = self._describe_channels(dtype)
        source = native.SourceStruct(
            rank=rank,
            axes=tuple(map(self._describe_axis, self.axes)),
            dtype=native.DTYPES.index(dtype),
            is_labels=self.labels,
            levels=(native.SourceLevel * len(described))(*described),
            level_count=len(described),
            channels=(native.SourceChannel * len(channels))(*channels),
            channel_count=len(channels),
            read=native.address_of(native.lib.zg_python_read),
            user=callback.user,
        )
        native.call(
            native.lib.zg_engine_add_source, engine, native.encode(name), ctypes.byref(source)
        )
        engine.needs.append(callback)

    def _describe_axis(self, axis: str) -> native.SourceAxis:
        unit = self.time_unit if axis in ("t", "time") else self.unit if axis in "xyz" else ""
        step, origin = self.voxel_size.get(axis, 1), self.origin.get(axis, 0)
        name = "c" if axis == "rgb" else axis
        return native.SourceAxis(native.encode(name), native.encode(unit), step, origin)

    def _describe_level(self, index: int, dtype: np.dtype[Any]) -> native.SourceLevel:
        array = self.levels[index]
        level = native.SourceLevel(tuple(array.shape), _chunk_shape(array))
        if self.scales is not None:
            scale = tuple(self.scales[index])
            level.scale = scale
            level.shift = tuple(
                [(s - 1) / 2 for s in scale] if self.shifts is None else self.shifts[index]
            )
        if _is_plain_memory(array, dtype):
            level.data = array.ctypes.data
            level.stride = tuple(stride // dtype.itemsize for stride in array.strides)
        return level

    def _describe_channels(self, dtype: np.dtype[Any]) -> list[native.SourceChannel]:
        if "rgb" in self.axes and not self.channels:
            window = (0, 255) if dtype == np.uint8 else (0, 0)
            return [native.SourceChannel(n.encode(), rgb, window) for n, rgb in _COLORS.items()]
        return [native.SourceChannel(native.encode(name)) for name in self.channels]


def _axis_names(array: Any, given: str | Sequence[str] | None, labels: bool) -> list[str]:
    """A channel axis of red, green and blue is named "rgb"."""
    shape = tuple(array.shape)
    if given is None:
        given = _own_axis_names(array)
    if given is None and len(shape) == 3 and array.dtype == np.uint8 and not labels:
        given = "yxs" if shape[2] == 3 and min(shape[:2]) > 4 else None
    if given is None:
        given = ([f"dim_{i}" for i in range(len(shape) - 5)] + list("tczyx"))[-len(shape) :]
    names = [str(name).lower() if len(str(name)) == 1 else str(name) for name in given]
    if len(names) != len(shape):
        raise UsageError(f"axes names {len(names)} axes, but the array has shape {shape}")
    if "s" in names and "c" not in names:  # tifffile's samples
        at = names.index("s")
        names[at] = "rgb" if shape[at] == 3 else "c"
    return names


def _own_axis_names(array: Any) -> Sequence[str] | None:
    """Those of xarray or zarr, if x and y are among them."""
    attributes = getattr(array, "attrs", {})
    for names in (
        getattr(array, "dims", None),
        getattr(getattr(array, "metadata", None), "dimension_names", None),
        attributes.get("_ARRAY_DIMENSIONS"),
    ):
        if isinstance(names, list | tuple) and {"x", "y"} <= {str(n).lower() for n in names}:
            return [name or f"dim_{i}" for i, name in enumerate(names)]
    return None


def _by_axis(
    what: str, values: Mapping[str, float] | Sequence[float] | None, axes: list[str]
) -> dict[str, float]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        space = [axis for axis in axes if axis in ("x", "y", "z")]
        if len(values) != len(space):
            raise UsageError(f"{what} needs one number for each of {', '.join(space)}")
        values = dict(zip(space, values))
    if unknown := set(values) - set(axes):
        raise UsageError(f"{what} names {min(unknown)}, but the axes are {', '.join(axes)}")
    return {axis: float(value) for axis, value in values.items()}


def _element_type(array: Any) -> np.dtype[Any]:
    # nibabel's arrays give the stored type, and scale values as they are read.
    scaled = getattr(array, "slope", 1) != 1 or getattr(array, "inter", 0) != 0
    dtype = np.dtype(np.float64 if scaled else array.dtype).newbyteorder("=")
    if dtype == np.bool_:
        return np.dtype(np.uint8)
    if dtype not in native.DTYPES:
        raise UnsupportedError(f"arrays of {dtype} cannot be drawn")
    return native.DTYPES[native.DTYPES.index(dtype)]


def _is_plain_memory(array: Any, dtype: np.dtype[Any]) -> bool:
    """Whether the library can read it in place, without the GIL."""
    return (
        isinstance(array, np.ndarray)
        and not hasattr(array, "mask")
        and array.dtype == dtype
        and array.flags.aligned
        and any(array.strides)
        and all(stride % dtype.itemsize == 0 for stride in array.strides)
    )


def _chunk_shape(array: Any) -> tuple[int, ...]:
    """The array's own; nothing, to let the library choose, if it has none or they are huge."""
    chunks = getattr(array, "chunks", None) or ()
    shape = tuple(max(along) if isinstance(along, tuple) else int(along) for along in chunks)
    fits = math.prod(shape) * np.dtype(array.dtype).itemsize <= 1 << 30
    return shape if fits and len(shape) == len(array.shape) else ()


def _fetch(array: Any, box: tuple[slice, ...]) -> np.ndarray[Any, Any]:
    block = array[box]
    if hasattr(block, "__dask_graph__") and block.__dask_graph__() is not None:
        # The library's threads already share out the chunks. Data on a cluster has to be asked for.
        distributed = sys.modules.get("distributed")
        on_cluster = distributed and distributed.futures_of(block)
        block = block.compute() if on_cluster else block.compute(scheduler="synchronous")
    if isinstance(block, np.ndarray) and hasattr(block, "mask"):
        block = block.filled(np.nan if block.dtype.kind == "f" else 0)  # type: ignore[attr-defined]
    return np.asarray(block)
