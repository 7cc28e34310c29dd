"""Writes uncompressed OME-Zarr 0.4 with any pyramid. Tuples are in the array's axis order."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

AXIS_TYPES = {"t": "time", "c": "channel", "z": "space", "y": "space", "x": "space"}


@dataclass
class Level:
    """Voxel u is centred on level-0 position scale * u + shift. Short tuples name the last axes."""

    data: np.ndarray
    scale: tuple = ()
    shift: tuple = ()
    shape: tuple = ()  # of a sparse level, whose `data` starts at chunk index `at`
    at: tuple = ()


def padded(items, rank, filler):
    return (filler,) * (rank - len(items)) + tuple(items)


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_array(path, data, chunks=None, *, fill=0, shape=None, at=()):
    """A Zarr v2 array. With `shape`, it is sparse: `data` starts at chunk index `at`."""
    path = Path(path)
    chunks = padded(chunks or (64,) * min(data.ndim, 2), data.ndim, 1)
    metadata = {
        "zarr_format": 2,
        "shape": list(shape or data.shape),
        "chunks": chunks,
        "dtype": data.dtype.str,
        "compressor": None,
        "filters": None,
        "fill_value": "NaN" if fill != fill else fill,
        "order": "C",
    }
    write_json(path / ".zarray", metadata)
    for index in itertools.product(*(range(-(-n // c)) for n, c in zip(data.shape, chunks))):
        part = data[tuple(slice(i * c, (i + 1) * c) for i, c in zip(index, chunks))]
        chunk = np.full(chunks, fill, data.dtype)
        chunk[tuple(map(slice, part.shape))] = part
        key = ".".join(str(i + first) for i, first in zip(index, padded(at, data.ndim, 0)))
        chunk.tofile(path / key)
    return path


def write_image(
    path, levels, *, axes=None, voxel=(), origin=(), unit="micrometer", chunks=None, **attributes
):
    """`levels` is an array or a list of Level. `axes` defaults to the last of "tczyx".

    `fill` goes to the arrays; other keywords, such as `omero`, go to the group's attributes.
    """
    path = Path(path)
    levels = [Level(levels)] if isinstance(levels, np.ndarray) else levels
    rank = levels[0].data.ndim
    axes = axes or "tczyx"[-rank:]
    chunks = chunks or tuple({"z": 32, "y": 128, "x": 128}.get(name, 1) for name in axes)
    voxel, origin = np.array(padded(voxel, rank, 1.0)), np.array(padded(origin, rank, 0.0))
    fill = attributes.pop("fill", 0)
    datasets = []
    for number, level in enumerate(levels):
        fitted = tuple(map(min, padded(chunks, rank, 1), level.shape or level.data.shape))
        write_array(
            path / str(number), level.data, fitted, fill=fill, shape=level.shape, at=level.at
        )
        scale = voxel * padded(level.scale, rank, 1.0)
        translation = origin + voxel * padded(level.shift, rank, 0.0)
        transforms = [
            {"type": "scale", "scale": scale.tolist()},
            {"type": "translation", "translation": translation.tolist()},
        ]
        datasets.append({"path": str(number), "coordinateTransformations": transforms})
    units = {"space": unit, "time": "second"}
    described = [{"name": name, "type": AXIS_TYPES.get(name, "other")} for name in axes]
    for axis in described:
        if units.get(axis["type"]):
            axis["unit"] = units[axis["type"]]
    multiscale = {"version": "0.4", "axes": described, "datasets": datasets}
    write_json(path / ".zgroup", {"zarr_format": 2})
    write_json(path / ".zattrs", {"multiscales": [multiscale], **attributes})
    return path


def write_labels(path, levels, *, name=None, colors=None, **options):
    """A label image at `path`, or with `name`, in the `labels` group of the image there.

    `colors` maps ids to RGBA.
    """
    path = Path(path)
    if name:
        group = path / "labels"
        path = group / name
        path.mkdir(parents=True, exist_ok=True)
        write_json(group / ".zgroup", {"zarr_format": 2})
        names = sorted(child.name for child in group.iterdir() if child.is_dir())
        write_json(group / ".zattrs", {"labels": names})
    described = {"version": "0.4"}
    if colors:
        described["colors"] = [{"label-value": k, "rgba": list(v)} for k, v in colors.items()]
    return write_image(path, levels, **options, **{"image-label": described})


def block_pyramid(data, factors):
    """Level 0, then a block-averaged level for each tuple of factors (relative to level 0)."""
    levels = [Level(data)]
    for factor in factors:
        factor = padded(factor, data.ndim, 1)
        whole = data[tuple(slice(n - n % f) for n, f in zip(data.shape, factor))]
        split = [size for n, f in zip(whole.shape, factor) for size in (n // f, f)]
        mean = whole.reshape(split).mean(axis=tuple(range(1, 2 * data.ndim, 2)))
        mean = mean if data.dtype.kind == "f" else mean.round()
        levels.append(Level(mean.astype(data.dtype), factor, tuple((f - 1) / 2 for f in factor)))
    return levels
