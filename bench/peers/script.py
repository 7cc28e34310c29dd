"""Usage: script VIEW FOLDER   From a store to a PNG, as a short tensorstore script would do it."""

import json
import math
import sys

import numpy as np
from PIL import Image

from ..view import View
from .common import Array, Pyramid, as_channels, save


def windowed(planes: Array, view: View) -> Image.Image:
    """One plane is grey; of several, the first three are red, green and blue."""
    if planes.dtype.kind == "u":
        values = np.arange(256**planes.itemsize)
        table = np.interp(values, view.window, (0, 255)).round().astype(np.uint8)
        bands = [Image.fromarray(table.take(plane)) for plane in planes[:3]]
    else:
        levels = np.interp(planes[:3], view.window, (0, 255)).astype(np.uint8)
        bands = [Image.fromarray(plane) for plane in levels]
    return bands[0] if len(bands) == 1 else Image.merge("RGB", (bands * 2)[:3])


def framed(picture: Image.Image, zoom: float, view: View) -> Array:
    """Magnified about its middle, and cut or padded to the view's size."""
    if zoom != 1:
        size = round(picture.width * zoom), round(picture.height * zoom)
        picture = picture.resize(size, Image.Resampling.BILINEAR)
    left, top = ((have - want) // 2 for have, want in zip(picture.size, view.size))
    return np.asarray(picture.crop((left, top, left + view.size[0], top + view.size[1])))


def flat(pyramid: Pyramid, view: View) -> Array:
    """Reads only what is in view, from the coarsest level that fills every pixel."""
    voxels_per_pixel = view.pixel_size / pyramid.voxel[0]
    number = min(max(int(math.log2(voxels_per_pixel)), 0), len(pyramid.datasets) - 1)
    level, zoom = pyramid.level(number), 2**number / voxels_per_pixel
    margins = [max(int(n - seen / zoom) // 2, 0) for n, seen in zip(level.shape[::-1], view.size)]
    columns, rows = (slice(m, n - m) for m, n in zip(margins, level.shape[::-1]))
    return framed(windowed(level[..., rows, columns].read().result(), view), zoom, view)


def along_z(pyramid: Pyramid, view: View) -> Array:
    """Holds one layer of chunks at a time."""
    level = pyramid.level(0)
    depth, step = level.shape[-3], max(level.chunk_layout.read_chunk.shape[-3], 16)
    slabs = (level[..., z : min(z + step, depth), :, :] for z in range(0, depth, step))
    top = np.maximum.reduce([as_channels(slab.read().result()).max(axis=1) for slab in slabs])
    return framed(windowed(top, view), pyramid.voxel[0] / view.pixel_size, view)


def oblique(pyramid: Pyramid, view: View) -> Array:
    pending = pyramid.level(0).read()
    from .vtk_frames import Scene  # loads while the data does

    return Scene(view, as_channels(pending.result()), pyramid.voxel, "opengl").draw(0)


def main(description: str, folder: str) -> None:
    view = View(**json.loads(description))
    draw = flat if view.mode == "slice" else oblique if view.azimuth else along_z
    save(draw(Pyramid(view.store), view), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
