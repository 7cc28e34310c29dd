"""Tables and views for the tests of marks."""

import numpy as np


def write_table(path, **columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()))
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
    return path


def view(width, height, pixel_size=1, **center):
    """Pixel (i, j) shows (i, j) * pixel_size, unless `center` says otherwise."""
    middle = {"x": (width - 1) / 2 * pixel_size, "y": (height - 1) / 2 * pixel_size}
    return {"size": (width, height), "pixel_size": pixel_size, "center": middle | center}


def lit(picture):
    """The (column, row) of each pixel that is not black."""
    return {(int(i), int(j)) for j, i in np.argwhere(picture.any(axis=2))}
