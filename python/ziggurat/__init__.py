"""Draws multiscale images, labels and marks of any size, with no display.

picture = ziggurat.render("demo:organoid", mode="mip", size=(800, 600), azimuth=30)
"""

from ._engine import Engine
from ._errors import (
    DeviceError,
    Error,
    FormatError,
    InputOutputError,
    LimitError,
    NotFoundError,
    Notice,
    OutOfMemoryError,
    UnknownOptionError,
    UnsupportedError,
    UsageError,
)
from ._image import Image
from ._marks import Marks
from ._movie import Movie
from ._native import lib as _lib
from ._scene import Scene
from ._shortcuts import check, devices, info, movie, options, pick, render, render_many, values
from ._view import Viewer, view
from ._work import Progress
from ._zoomtest import ZoomReport, zoomtest

__version__: str = _lib.zg_version().decode()

__all__ = [
    "DeviceError",
    "Engine",
    "Error",
    "FormatError",
    "Image",
    "InputOutputError",
    "LimitError",
    "Marks",
    "Movie",
    "NotFoundError",
    "Notice",
    "OutOfMemoryError",
    "Progress",
    "Scene",
    "UnknownOptionError",
    "UnsupportedError",
    "UsageError",
    "Viewer",
    "ZoomReport",
    "check",
    "devices",
    "info",
    "movie",
    "options",
    "pick",
    "render",
    "render_many",
    "values",
    "view",
    "zoomtest",
]
