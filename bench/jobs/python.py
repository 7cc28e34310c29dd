"""What the Python package costs beyond the library."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..measure import Figure, Job, with_package


def jobs() -> Iterator[Job]:
    yield Job("python-frame", partial(overhead, "frame"), target="under 0.2 ms")
    yield Job("python-import", partial(overhead, "import"), target="under 30 ms")


def overhead(kind: str, folder: Path) -> Figure:
    return with_package("bench.python_overhead", kind)
