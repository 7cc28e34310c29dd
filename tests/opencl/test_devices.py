"""The OpenCL device's host side: choosing it, its limits, its cache and its failures."""

import json
import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

from support import PROGRAM, fails, frames, render, run, stats, write_image

pytestmark = pytest.mark.unsanitized  # drivers keep what they allocate

VIEW = {"mode": "mip", "size": (96, 80), "azimuth": 30, "elevation": 20, "window": (0, 1000)}
# About as much work as `auto` takes a GPU for, yet nearly every ray misses the volume.
LONG_JOB = {**VIEW, "size": (2048, 2048), "pixel_size": 30, "level": 0, "steps_per_voxel": 8}
MIB = 1 << 20


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    """Three time points, each of 36 bricks and 3 MB."""
    data = np.random.default_rng(1).integers(0, 1000, (3, 1, 96, 96, 128), np.uint16)
    return write_image(tmp_path_factory.mktemp("opencl") / "volume.zarr", data)


class Disguise:
    """The environment for tests/tools/opencl_disguise.c, and what the program did under it."""

    def __init__(self, log):
        self.log = log

    def __call__(self, **settings):
        self.log.write_text("")
        layer = PROGRAM.parent / "tests" / "tools" / "opencl_disguise.so"
        chosen = {f"DISGUISE_{name.upper()}": str(value) for name, value in settings.items()}
        return {"OPENCL_LAYERS": str(layer), "DISGUISE_LOG": str(self.log), **chosen}

    @property
    def calls(self):
        calls = defaultdict(list)
        for line in self.log.read_text().splitlines():
            calls[line.split()[0]].append(int(line.split()[1]))
        return calls


@pytest.fixture
def disguise(tmp_path):
    disguise = Disguise(tmp_path / "calls")
    if "Disguised" not in run("devices", env=disguise()).stdout:
        pytest.skip("this OpenCL loader has no layers")
    return disguise


def listed(**env):
    return {entry["device"]: entry for entry in json.loads(run("devices", env=env).stdout)}


def test_devices_are_listed_by_their_option():
    devices = listed()
    assert devices["cpu"]["usable"] and devices["opencl:0"]["usable"]
    assert devices["opencl:0"]["version"].startswith("OpenCL")
    assert devices["gpu"]["usable"] == any(d["type"] == "gpu" for d in list(devices.values())[2:])


@pytest.mark.parametrize("missing", ["library", "driver"])
def test_a_machine_without_opencl_still_draws(volume, tmp_path, missing):
    if missing == "library":
        (tmp_path / "libOpenCL.so.1").write_text("not a library")
    search = os.pathsep.join([str(tmp_path), os.environ.get("LD_LIBRARY_PATH", "")])
    env = {"LD_LIBRARY_PATH": search.rstrip(os.pathsep), "OCL_ICD_VENDORS": str(tmp_path)}
    cause = "OpenCL is not installed" if missing == "library" else "no OpenCL driver"
    assert list(listed(**env)) == ["cpu", "gpu"] and cause in listed(**env)["gpu"]["reason"]
    assert stats(volume, device="auto", threads=1, env=env, **LONG_JOB)["device"].startswith("cpu")
    assert "no usable GPU was found: " + cause in fails(volume, device="gpu", env=env)


def test_a_device_that_is_not_there_is_named(volume, disguise):
    assert "no device opencl:63" in fails(volume, device="opencl:63")
    assert "no usable GPU" in fails(volume, device="gpu", env=disguise())


def test_auto_takes_a_gpu_only_where_it_finishes_first(volume, disguise):
    def chosen(view, **settings):
        return stats(volume, device="auto", threads=1, env=disguise(**settings), **view)["device"]

    assert chosen(VIEW, gpu=1).startswith("cpu")
    assert chosen(LONG_JOB).startswith("cpu")
    assert chosen(LONG_JOB, gpu=1, units=1).startswith("cpu")
    assert chosen(LONG_JOB, gpu=1) == "opencl:0 (Disguised)"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"azimuth": 70, "mode": "composite", "opacity": "300:0,600:0.05,1000:0.2"},
        {"elevation": 60, "mode": "iso", "threshold": 800, "clip_plane": "1,1,0,120"},
    ],
    ids=["mip along z", "composite along x", "cut iso along y"],
)
def test_a_gpu_program_draws_what_the_cpu_does(volume, disguise, changes):
    view = VIEW | changes
    drawn = render(volume, device="gpu", level=0, env=disguise(gpu=1), **view)
    assert drawn.any()
    assert np.array_equal(drawn, render(volume, device="cpu", level=0, **view))


@pytest.mark.parametrize(
    "call, message", [("build", "the disguise broke this"), ("launch", "ran out of memory")]
)
def test_a_failing_driver_is_reported_unless_it_was_chosen_for_the_user(
    volume, disguise, tmp_path, call, message
):
    fresh = {"XDG_CACHE_HOME": str(tmp_path)} if call == "build" else {}
    env = disguise(gpu=1, fail=call) | fresh
    assert message in fails(volume, device="gpu", env=env, **LONG_JOB)
    assert stats(volume, device="auto", threads=1, env=env, **LONG_JOB)["device"].startswith("cpu")


def test_bricks_are_uploaded_once(volume, disguise):
    frames(volume, count=6, orbit=360, device="opencl:0", level=0, env=disguise(), **VIEW)
    assert 36 * 34**3 * 2 < sum(disguise.calls["upload"]) < 3.2 * MIB


@pytest.mark.parametrize("mebibytes", [1, 4, 7])
def test_a_small_device_draws_the_same_frames(volume, disguise, mebibytes):
    """It has room for part of a time point, for one, and for two."""
    movie = {"play": "t", "level": 0, **VIEW}
    drawn = frames(volume, device="opencl:0", env=disguise(buffer=mebibytes * MIB), **movie)
    assert len(drawn) == 3 and np.array_equal(drawn, frames(volume, device="cpu", **movie))


def test_a_picture_too_large_for_the_device_is_drawn_in_bands(volume, disguise):
    view = {**VIEW, "mode": "slice", "size": (700, 600)}
    drawn = render(volume, device="opencl:0", env=disguise(buffer=MIB), **view)
    assert np.array_equal(drawn, render(volume, device="cpu", **view))


def test_a_slow_device_gets_short_launches(volume, disguise):
    view = {**VIEW, "size": (200, 40), "level": 0, "steps_per_voxel": 8}
    drawn = render(volume, device="opencl:0", env=disguise(units=1), **view)
    assert max(disguise.calls["launch"]) < 200 * 16
    assert np.array_equal(drawn, render(volume, device="cpu", **view))


def test_compiled_programs_are_kept_and_never_trusted_blindly(volume, disguise, tmp_path):
    expected = render(volume, device="cpu", **VIEW)

    def compilations():
        env = disguise() | {"XDG_CACHE_HOME": str(tmp_path)}
        assert np.array_equal(render(volume, device="opencl:0", env=env, **VIEW), expected)
        return len(disguise.calls["compile"])

    assert [compilations(), compilations()] == [1, 0]
    (kept,) = (tmp_path / "ziggurat").iterdir()
    assert kept.stat().st_mode & 0o077 == 0 == kept.parent.stat().st_mode & 0o077
    damaged = bytearray(kept.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    kept.write_bytes(damaged)
    assert [compilations(), compilations()] == [1, 0]
    kept.parent.chmod(0o777)
    assert compilations() == 1


FORKED = """
import os, sys, numpy, ziggurat
view = eval(sys.argv[2])
named, chosen = (ziggurat.Scene(sys.argv[1], device=d, threads=1, **view) for d in ("gpu", "auto"))
before = named.render(), chosen.render()
if os.fork() == 0:
    try:
        named.render()
    except ziggurat.DeviceError as error:
        print(error, numpy.array_equal(chosen.render(), before[1]), flush=True)
    del named, chosen
    os._exit(0)
print(os.wait()[1], numpy.array_equal(named.render(), before[0]))
"""


def test_after_a_fork_auto_goes_on_with_the_cpu_and_a_named_gpu_says_why_not(volume, disguise):
    env = os.environ | disguise(gpu=1) | {"PYTHONPATH": str(PROGRAM.parent / "python")}
    command = [sys.executable, "-c", FORKED, volume, repr(LONG_JOB)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=True)
    child, parent = done.stdout.splitlines()
    assert "before this process forked" in child and child.endswith("True")
    assert parent == "0 True"
