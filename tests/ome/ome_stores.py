"""Writes OME metadata as it is given, over plain arrays, and reads what `info` makes of it."""

import json

import numpy as np

from support import run, write_array
from support.stores import write_json

TYPES = {"t": "time", "c": "channel"}


def info(source, **options):
    return json.loads(run("info", source, json=True, **options).stdout)


def refusal(source):
    done = run("info", source, status=1)
    assert not done.stdout
    return done.stderr


def xyz(point):
    return [point[axis] for axis in "xyz"]


def group(path, **attributes):
    write_json(path / ".zgroup", {"zarr_format": 2})
    write_json(path / ".zattrs", attributes)
    return path


def counting(shape, dtype="uint16", start=1):
    return (start + np.arange(np.prod(shape))).reshape(shape).astype(dtype)


def axes(names, unit="micrometer"):
    """Those that are not t or c are space."""
    return [
        {"name": name, "type": TYPES.get(name, "space")} | ({} if name in TYPES else {"unit": unit})
        for name in names
    ]


def scale(*numbers):
    return {"type": "scale", "scale": numbers}


def translation(*numbers):
    return {"type": "translation", "translation": numbers}


def multiscale(path, shapes, transforms=None, *, dtype="uint16", beside=None, **entry):
    """`transforms` has a list for each level. Keywords go into the entry of "multiscales"."""
    datasets = [{"path": str(level)} for level in range(len(shapes))]
    for dataset, shape in zip(datasets, shapes):
        data = counting(shape, dtype) if np.prod(shape) < 1e5 else np.zeros([0] * len(shape), dtype)
        write_array(path / dataset["path"], data, np.clip(shape, 1, 512).tolist(), shape=shape)
    for dataset, listed in zip(datasets, transforms or []):
        dataset["coordinateTransformations"] = listed
    return group(path, multiscales=[{"datasets": datasets, **entry}], **(beside or {}))


def link(transform, start, end):
    """Ends are names, or (path, name)."""
    ends = [
        {"name": e} if isinstance(e, str) else {"path": e[0], "name": e[1]} for e in (start, end)
    ]
    return transform | {"input": ends[0], "output": ends[1]}


def image_06(path, shape, transform, links=(), names=None, **systems):
    """One level that maps into "own". Keywords name the axes of further coordinate systems."""
    systems = systems | {"own": names or "zyx"[-len(shape) :]}
    return multiscale(
        path,
        [shape],
        [[transform | {"input": {"path": "0"}, "output": {"name": "own"}}]],
        coordinateSystems=[{"name": name, "axes": axes(own)} for name, own in systems.items()],
        coordinateTransformations=list(links),
    )


def plate(path, wells, **more):
    """`wells` maps paths such as "B/2" to the names of their fields, which the caller writes."""
    for well, fields in wells.items():
        group(path / well, well={"images": [{"path": str(field)} for field in fields]})
    rows, columns = "ABCDEFGH", [str(column) for column in range(1, 13)]
    listed = [
        {"path": well, "rowIndex": rows.index(well[0]), "columnIndex": columns.index(well[2:])}
        for well in wells
    ]
    described = {
        "rows": [{"name": name} for name in rows],
        "columns": [{"name": name} for name in columns],
        "wells": listed,
    }
    return group(path, plate=described | more)
