"""Movies: a scene and a motion."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from . import _work as work
from ._engine import Path
from ._native import Handle, lib
from ._scene import Scene, shape_of


class Movie:
    """A sequence of frames, each drawn when it is asked for.

    Keywords are the options of `ziggurat movie`: the view options, and `frames`, `orbit`,
    `zoom_to`, `play`, `keyframes` (a path, or a file's content as a dict), `fps`, `part` and more.
    """

    def __init__(self, source: Any, **options: Any) -> None:
        self._motion = work.take_own_options(lib.zg_movie_options, options)
        if isinstance(self._motion.get("keyframes"), str | os.PathLike):
            self._motion["keyframes"] = os.path.abspath(self._motion["keyframes"])
        self.scene = Scene(source, **options)
        self._handle = self._open()
        count = ctypes.c_int64()
        with self.scene.engine._working() as cancel:
            native.call(lib.zg_movie_resolve, self._handle, ctypes.byref(count), cancel)
        self._count = count.value

    def _open(self) -> Handle:
        handle = native.opened(lib.zg_movie_open, lib.zg_movie_close, self.scene._handle)
        motion = dict(self._motion)
        if isinstance(motion.get("keyframes"), Mapping):
            native.call(lib.zg_movie_set_keyframes, handle, native.to_json(motion.pop("keyframes")))
        work.set_options(lib.zg_movie_set, handle, motion)
        return handle

    def __len__(self) -> int:
        return self._count

    def frame(self, index: int) -> Scene:
        """The scene of one frame."""
        index = range(self._count)[index]
        handle = native.opened(
            lib.zg_movie_frame, lib.zg_scene_close, self._handle, ctypes.c_int64(index)
        )
        return Scene._wrap(self.scene.engine, handle)

    def __getitem__(self, index: int) -> NDArray[np.uint8]:
        return self.frame(index).render()

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return map(self.__getitem__, self._selected())

    def _selected(self) -> range:
        """The frames that `part` and `range` leave."""
        first, stop = ctypes.c_int64(), ctypes.c_int64()
        native.call(lib.zg_movie_selection, self._handle, ctypes.byref(first), ctypes.byref(stop))
        return range(first.value, stop.value)

    def write(
        self, output: Path, *, client: Any = None, progress: work.ProgressFunction | None = None
    ) -> None:
        """Writes "NAME.mp4", or numbered files such as "DIR/%04d.png".

        With a `distributed.Client`, its workers draw the frames.
        """
        if client is None:
            work.run(
                self.scene.engine, progress, lib.zg_movie_write, self._open(), native.encode(output)
            )
        else:
            from ._cluster import write_movie

            write_movie(self, output, client, progress)

    def _encode(
        self,
        output: Path,
        frames: Iterator[NDArray[np.uint8]],
        progress: work.ProgressFunction | None,
    ) -> None:
        """Writes a video of frames that were drawn elsewhere."""
        width, height, _ = shape_of(self.frame(0)._handle)

        def supply(_index: int, _first: int, _second: int, out: int) -> None:
            native.array_at(out, (height, width, 3), np.dtype(np.uint8))[:] = next(frames)

        engine = self.scene.engine
        callback = native.Callback(supply, engine._failures)
        arguments = self._open(), native.encode(output), lib.zg_python_supply
        work.run(engine, progress, lib.zg_movie_encode, *arguments, user=callback.user)
