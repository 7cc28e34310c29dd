"""Runs the program. Positional arguments pass as they are, and keywords become options:

    size=(64, 48)            --size 64x48
    window=(0, 100)          --window 0:100
    center={"x": 1, "y": 2}  --center x=1,y=2
    label_only=[3, 4]        --label-only 3,4
    scale_bar=True           --scale-bar          (False and None give nothing)

$ZIGGURAT names the program, and $ZIGGURAT_DEVICE the device that draws unless a test names one.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ZIGGURAT", ROOT / "build" / "ziggurat")).resolve()
DEVICE = os.environ.get("ZIGGURAT_DEVICE", "cpu")
SEPARATORS = {"size": "x", "window": ":"}


def spell(name, value):
    if isinstance(value, dict):
        return ",".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, tuple | list | np.ndarray):
        return SEPARATORS.get(name, ",").join(map(str, value))
    return str(value)


def command(*arguments, **options):
    """The command line, as a list."""
    line = [str(PROGRAM), *map(str, arguments)]
    for name, value in options.items():
        if value is not None and value is not False:
            line.append("--" + name.replace("_", "-"))
            if value is not True:
                line.append(spell(name, value))
    if line[1:2] in (["render"], ["movie"], ["pick"]) and line[2:] and "--device" not in line:
        line[2:2] = ["--device", DEVICE]
    return line


def run(*arguments, status=0, env=None, cwd=None, timeout=300, **options):
    """The finished process, with text output. It must exit with `status`, unless that is None."""
    line = command(*arguments, **options)
    done = subprocess.run(
        line,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=timeout,
    )
    assert status in (None, done.returncode), (
        f"exit status {done.returncode}, not {status}: {' '.join(line)}\n{done.stderr}"
    )
    return done


def read_picture(path):
    """A .npy file as it is; any other picture as (H, W, 3) uint8."""
    if str(path).endswith(".npy"):
        return np.load(path)
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


def render(*arguments, suffix="png", **options):
    """The picture that `ziggurat render` writes."""
    with tempfile.TemporaryDirectory() as folder:
        run("render", *arguments, "-o", f"{folder}/out.{suffix}", **options)
        return read_picture(f"{folder}/out.{suffix}")


def values(*arguments, **options):
    """The data values that `ziggurat render` writes, as (channels, H, W) float32."""
    return render(*arguments, suffix="npy", **options)


def frames(*arguments, count=None, suffix="png", **options):
    """The `count` pictures that `ziggurat movie` writes."""
    with tempfile.TemporaryDirectory() as folder:
        run("movie", *arguments, "-o", f"{folder}/%04d.{suffix}", frames=count, **options)
        return [read_picture(path) for path in sorted(Path(folder).glob(f"*.{suffix}"))]


def pick(*arguments, **options):
    """What `ziggurat pick` prints; pass pixel=(column, row)."""
    return json.loads(run("pick", *arguments, **options).stdout)


def stats(*arguments, **options):
    """The --stats of a render, or of a movie if `count` is given."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "stats.json"
        (frames if "count" in options else render)(*arguments, stats=path, **options)
        return json.loads(path.read_text())


def fails(*arguments, status=1, **options):
    """The message of a render that must fail and leave no file behind."""
    with tempfile.TemporaryDirectory() as folder:
        done = run("render", *arguments, "-o", f"{folder}/out.png", status=status, **options)
        assert not os.listdir(folder)
        return done.stderr


def peak_memory(*arguments, **options):
    """The most bytes that the command had resident. Mark the test `unsanitized`."""
    # A child of this process would start with Python's own peak, so GNU time stands between.
    line = ["/usr/bin/time", "--format=%M", *command(*arguments, **options)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return int(done.stderr.split()[-1]) * 1024
