"""Spreading frames and scenes over the workers of a Dask cluster.

Every task is a pure function of its arguments, so the scheduler can run it again on another worker
when one dies.
"""

from __future__ import annotations

import collections
import contextlib
import os
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import distributed
import numpy as np
from numpy.typing import NDArray

from . import _native as native
from ._engine import Path
from ._errors import InputOutputError
from ._movie import Movie
from ._scene import Recipe, Scene, shape_of
from ._work import Progress, ProgressFunction

Picture: TypeAlias = NDArray[np.uint8]

RUNS_PER_WORKER = 4  # so that a slow or lost worker holds up only a small share
LONGEST_RUN = 256
VIDEO_BYTES_IN_FLIGHT = 2 << 30
VIDEO_BYTES_PER_RUN = 64 << 20


def worker_settings() -> dict[str, Any]:
    """A worker's share of its machine, which the process's own limits do not show."""
    worker = distributed.get_worker()
    limit = worker.memory_manager.memory_limit
    return {"threads": worker.state.nthreads, **({"memory": limit // 2} if limit else {})}


class SharedScene:
    """A scene that each worker builds once, so that its tasks share one cache."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._scene: Scene | None = None
        self._building = threading.Lock()

    def get(self) -> Scene:
        with self._building:
            if self._scene is None:
                self._scene = self._recipe.build(**{**worker_settings(), **self._recipe.settings})
            return self._scene

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedScene, (self._recipe,)


def _share(client: Any, scene: Scene) -> Any:
    """Unlike scattered data, a task's result can be made again after its worker is lost."""
    return client.submit(SharedScene, Recipe(scene), pure=False)


def _write_run(shared: SharedScene, motion: Mapping[str, Any], run: range, output: str) -> int:
    Movie(shared.get(), **{**motion, "part": None, "range": (run.start, run.stop)}).write(output)
    return len(run)


def _draw_run(shared: SharedScene, motion: Mapping[str, Any], run: range) -> Picture:
    movie = Movie(shared.get(), **motion)
    return np.stack([movie[index] for index in run])


def _worker_count(client: Any) -> int:
    return max(len(client.nthreads()), 1)


def _runs(frames: range, workers: int, longest: int) -> list[range]:
    length = max(1, min(longest, -(-len(frames) // (workers * RUNS_PER_WORKER))))
    return [frames[start : start + length] for start in range(0, len(frames), length)]


@contextlib.contextmanager
def _cancelling(client: Any, futures: Iterable[Any]) -> Iterator[None]:
    try:
        yield
    finally:
        client.cancel(list(futures))


def _result(future: Any) -> Any:
    """Waits in short steps, so that Ctrl-C is seen while the library holds the signal."""
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(0.1):
        native.Interruptible.check()
    return future.result()


def _frames_in_order(client: Any, movie: Movie) -> Generator[Picture, None, None]:
    """Only a bounded stretch of the movie is drawn ahead of the encoder."""
    width, height, _ = shape_of(movie.frame(0)._handle)
    frame_bytes, workers = width * height * 3, _worker_count(client)
    runs = _runs(movie._selected(), workers, VIDEO_BYTES_PER_RUN // frame_bytes)
    ahead = max(2, min(2 * workers, VIDEO_BYTES_IN_FLIGHT // (len(runs[0]) * frame_bytes)))
    shared = _share(client, movie.scene)
    pending: collections.deque[Any] = collections.deque()
    with _cancelling(client, pending):
        for run in runs:
            pending.append(client.submit(_draw_run, shared, movie._motion, run, pure=False))
            if len(pending) > ahead:
                yield from _result(pending.popleft())
        while pending:
            yield from _result(pending.popleft())


def write_movie(movie: Movie, output: Path, client: Any, progress: ProgressFunction | None) -> None:
    output = os.path.abspath(output)
    if output.lower().endswith(".mp4"):
        with contextlib.closing(_frames_in_order(client, movie)) as pictures:
            return movie._encode(output, pictures, progress)
    frames, started, done = movie._selected(), time.monotonic(), 0
    shared = _share(client, movie.scene)
    runs = _runs(frames, _worker_count(client), LONGEST_RUN)
    with _shared_folder(client, movie.scene, os.path.dirname(output)):
        futures = [
            client.submit(_write_run, shared, movie._motion, run, output, pure=False)
            for run in runs
        ]
        with _cancelling(client, futures):
            for future in distributed.as_completed(futures, loop=client.loop):
                done += future.result()
                left = (time.monotonic() - started) * (len(frames) - done) / done
                if progress:
                    progress(Progress("frames", done, len(frames), left))
    return None


@contextlib.contextmanager
def _shared_folder(client: Any, scene: Scene, folder: str) -> Iterator[None]:
    """Frames on a worker's own disk would be lost, so a worker must first see a file of ours."""
    probe = os.path.join(folder, f".ziggurat-{os.urandom(8).hex()}")
    native.call(native.lib.zg_engine_check_output, scene.engine._handle, native.encode(probe))
    os.makedirs(folder, exist_ok=True)
    with open(probe, "x"):
        pass
    try:
        seen = client.run(os.path.exists, probe, on_error="ignore")
    finally:
        os.remove(probe)
    if not all(seen.values()):
        raise InputOutputError(
            f"{folder} is not shared with every worker; write there as .mp4, or choose a folder "
            "on a shared file system"
        )
    yield


def _draw_batch(
    jobs: Sequence[tuple[Any, Path | None]], options: Mapping[str, Any]
) -> list[Picture | None]:
    pictures = []
    for source, output in jobs:
        if isinstance(source, SharedScene):
            scene = Scene(source.get(), **options)
        else:
            scene = Scene(source, **{**worker_settings(), **options})
        pictures.append(scene._picture_or_file(output))
    return pictures


def _portable(source: Any) -> Any:
    """Workers have another working folder."""
    if isinstance(source, Scene):
        return SharedScene(Recipe(source))
    if isinstance(source, str | os.PathLike) and os.path.exists(source):
        return os.path.abspath(source)
    return source


def render_many(
    client: Any, jobs: Sequence[tuple[Any, Path | None]], options: Mapping[str, Any]
) -> list[Picture | None]:
    jobs = [(_portable(source), output and os.path.abspath(output)) for source, output in jobs]
    files = ("image", "marks", "timestamps")
    options = {key: _portable(value) if key in files else value for key, value in options.items()}
    runs = _runs(range(len(jobs)), _worker_count(client), LONGEST_RUN)
    futures = [
        client.submit(_draw_batch, jobs[run.start : run.stop], options, pure=False) for run in runs
    ]
    with _cancelling(client, futures):
        return [picture for batch in client.gather(futures) for picture in batch]
