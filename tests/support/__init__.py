"""What the end-to-end tests share: running the program and writing stores for it."""

from .program import (
    DEVICE,
    PROGRAM,
    ROOT,
    command,
    fails,
    frames,
    peak_memory,
    pick,
    read_picture,
    render,
    run,
    stats,
    values,
)
from .stores import Level, block_pyramid, write_array, write_image, write_labels

__all__ = [
    "DEVICE",
    "PROGRAM",
    "ROOT",
    "Level",
    "block_pyramid",
    "command",
    "fails",
    "frames",
    "peak_memory",
    "pick",
    "read_picture",
    "render",
    "run",
    "stats",
    "values",
    "write_array",
    "write_image",
    "write_labels",
]
