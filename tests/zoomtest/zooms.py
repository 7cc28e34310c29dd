"""A perfect zoom from another program, and a way to run the instruments."""

import json

import numpy as np
from PIL import Image

from support import run

RATIO = 0.953


def waves(count=24, size=(200, 120), ratio=RATIO):
    """Float frames of plane waves, each faded as a camera's blur would fade it."""
    random = np.random.default_rng(4)
    numbers = np.geomspace(0.03, 6, 40) * np.exp(2j * np.pi * random.random(40))
    amplitudes = 9 * np.exp(2j * np.pi * random.random(40))
    frames = []
    for k in range(count):
        x, y = ((np.arange(side) - (side - 1) / 2) * ratio**k for side in size)
        faded = amplitudes * np.exp(-0.3 * abs(numbers * ratio**k) ** 2)
        across, down = (
            np.exp(1j * np.outer(numbers.real, x)),
            np.exp(1j * np.outer(y, numbers.imag)),
        )
        frames.append(128 + ((down * faded) @ across).real[..., None] * [0.9, 0.7, 0.5])
    return frames


def as_bytes(frame):
    return np.clip(frame.round(), 0, 255).astype(np.uint8)


def save(frames, folder, name="%04d.png", first=0):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames, first):
        Image.fromarray(as_bytes(frame)).save(
            folder / (name % number), compress_level=1, quality=98
        )
    return folder / name


def zoomtest(*arguments, folder, status, **options):
    """report.json, with what the command printed as "said"."""
    done = run(
        "zoomtest", *arguments, "-o", folder / "report", status=status, device="cpu", **options
    )
    return json.loads((folder / "report/report.json").read_text()) | {"said": done.stdout}


def instruments(report):
    """Those that found something."""
    return {finding["instrument"] for finding in report["findings"]}
