"""What the Python package costs beyond the library."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..measure import PROGRAM, Figure, Job, reported


def jobs() -> Iterator[Job]:
    yield Job("python-frame", partial(overhead, "frame"), target="under 0.2 ms")
    yield Job("python-import", partial(overhead, "import"), target="under 30 ms")


def overhead(kind: str, folder: Path) -> Figure:
    path = f"PYTHONPATH={PROGRAM.parent / 'python'}"
    return reported(["env", path, sys.executable, "-m", "bench.python_overhead", kind])
