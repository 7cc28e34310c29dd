import concurrent.futures
import ctypes
import json
import multiprocessing
import pickle
import subprocess
import sys
import urllib.request

import numpy as np
import pytest

import support
import ziggurat
from ziggurat import _native


def test_pictures_values_and_picks_equal_the_commands(store, view):
    view |= {"center": {"x": 40.5}, "labels": "peaks", "label_only": [7], "scale_bar": True}
    picture = ziggurat.render(store, **view)
    assert (picture.dtype, picture.shape) == (np.uint8, (48, 64, 3))
    assert np.array_equal(picture, support.render(store, **view))
    assert np.array_equal(ziggurat.values(store, **view), support.values(store, **view), True)
    ours, theirs = (module.pick(store, pixel=(30, 20), **view) for module in (ziggurat, support))
    assert ours == theirs | {"labels": {"peaks": int(theirs["labels"]["peaks"])}}


def test_files_equal_the_commands(store, view, tmp_path):
    records = {"save_scene": tmp_path / "s.json", "stats": tmp_path / "stats.json"}
    picture = ziggurat.render(store, tmp_path / "a.png", **records, **view)
    assert np.array_equal(picture, support.read_picture(tmp_path / "a.png"))
    assert np.array_equal(picture, support.render(tmp_path / "s.json"))
    assert json.loads((tmp_path / "stats.json").read_text())["chunks_read"] > 0
    assert ziggurat.info(store) == json.loads(support.run("info", store, "--json").stdout)
    checked = json.loads(support.run("check", store, "--json").stdout)
    assert ziggurat.check(store) == checked | {"fault": False}


def test_lists_and_objects_style_each_channel(store, view):
    del view["window"]
    line = "--channel 1 --color red --window 0:900 --channel 0 --color ice --window 9:700"
    wanted = support.render(store, *line.split(), **view)
    by_lists = {"color": [(1, 0, 0), "ice"], "window": np.array([[0, 900], [9, 700]])}
    assert np.array_equal(ziggurat.render(store, **by_lists, channel=[1, 0], **view), wanted)
    objects = [
        {"channel": 1, "color": "red", "window": "0:900"},
        {"window": (9, 700), "color": "ice", "channel": np.int64(0)},
    ]
    assert np.array_equal(ziggurat.render(store, channel=objects, **view), wanted)


def test_a_scene_gives_the_arguments_that_repeat_it(store, view):
    second = {"image": store, "channel": 1, "affine": np.eye(4) + np.eye(4, k=3) * 20}
    scene = ziggurat.Scene(
        store,
        labels={"labels": "peaks", "label_opacity": 0.2},
        clip_plane=[(1, 0, 0, 80), (0, -1, 0, -5)],
        clip_box={"z": (2, np.inf)},
        level_blend=False,
        **view,
        image=second,
    )
    assert np.array_equal(scene.render(), support.render(*scene.arguments()))
    assert np.array_equal(scene.render(), ziggurat.Scene.from_json(scene.to_json()).render())


def test_a_scene_keeps_its_cache_and_its_options(store, view):
    scene = ziggurat.Scene(store, level=0, **view)
    first = scene.render()
    misses = scene.stats()["brick_misses"]
    turned = scene.render(azimuth=80, channel=0)
    assert scene.stats()["brick_misses"] == misses
    assert np.array_equal(
        turned, ziggurat.render(store, level=0, channel=0, **view | {"azimuth": 80})
    )
    with pytest.raises(ValueError, match="no channel"):
        scene.update(azimuth=80, channel=9)
    out = np.zeros_like(first)
    assert scene.render(out=out) is out and np.array_equal(out, first)
    size = json.loads(scene.resolve().to_json())["pixel_size"]
    assert json.loads(scene.update(azimuth=90).resolve().to_json())["pixel_size"] == size


def test_errors_are_the_fitting_exceptions(store, tmp_path):
    (tmp_path / "broken.json").write_text("{")
    for kind, named, source, options in [
        (FileNotFoundError, "gone.zarr", "gone.zarr", {}),
        (TypeError, "did you mean 'pixel_size'", store, {"pixelsize": 1}),
        (ValueError, "slice, mip", store, {"mode": "best"}),
        (ziggurat.FormatError, "broken.json", tmp_path / "broken.json", {}),
        (OSError, "a.png", store, {"output": tmp_path / "broken.json" / "a.png"}),
        (ziggurat.UsageError, "will not write", store, {"output": store / "a.png"}),
        (ziggurat.UsageError, "zero byte", f"{store}\0", {}),
        (ziggurat.UsageError, "no source", 3, {}),
        (ziggurat.DeviceError, "(?i)gpu|opencl", store, {"device": "opencl:99"}),
        (NotImplementedError, "complex", np.zeros((4, 4), complex), {}),
    ]:
        with pytest.raises(kind, match=named) as raised:
            ziggurat.render(source, size=(8, 8), **options)
        assert isinstance(raised.value, ziggurat.Error)


def test_notices_are_warnings_at_the_callers_line(tmp_path):
    store = support.write_image(tmp_path / "a.zarr", np.ones((8, 8), "u1"))
    (store / "0/0.0").unlink()
    with pytest.warns(ziggurat.Notice, match="absent") as warned:
        ziggurat.render(store, size=(8, 8))
    assert warned[0].filename == __file__


def test_threads_share_a_scene(store, view):
    scene = ziggurat.Scene(store, **view)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda angle: scene.render(azimuth=angle), range(0, 120, 10)))
    for angle, picture in zip(range(0, 120, 10), pictures):
        assert np.array_equal(picture, scene.render(azimuth=angle))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_scene_works_after_fork_and_pickling(volume, view):
    scene = ziggurat.Scene(volume.astype(">u2"), threads=3, **view | {"device": "cpu"})
    scene.render(channel=0)
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(scene.render()))
    child.start()
    assert ours.poll(120) and np.array_equal(ours.recv(), scene.render())
    child.join()
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).render(), scene.render())


# The timer can only fire, and the signal only be sent, if the render has released the GIL.
INTERRUPTED = """
import os, signal, threading, numpy as np, ziggurat
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = ziggurat.Scene(np.ones((256, 256, 256), "%s"), mode="mean", window=(0, 1), device="cpu")
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    scene.render(size=(8000, 8000), azimuth=30, steps_per_voxel=8, supersample=2)
except KeyboardInterrupt:
    print(len(scene.stats()["frame_ms"]), scene.render(size=(1, 1))[0, 0, 0])
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("Python has its handler back")
"""


@pytest.mark.parametrize("dtype", ["u1", "?"], ids=["in place", "through Python"])
def test_ctrl_c_interrupts_and_the_scene_lives_on(dtype):
    line = [sys.executable, "-c", INTERRUPTED % dtype]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("0 255\nPython has its handler back\n", "")


def test_movies_equal_the_commands(store, view, tmp_path):
    motion = {"orbit": 90, "frames": 5, **view}
    wanted = support.frames(store, count=5, orbit=90, **view)
    movie = ziggurat.Movie(store, **motion)
    assert len(movie) == 5 and np.array_equal(list(movie), wanted)
    assert np.array_equal(list(ziggurat.Movie(store, part=(1, 2), **motion)), wanted[2:])
    seen = []
    ziggurat.movie(store, tmp_path / "%d.png", progress=seen.append, **motion)
    assert np.array_equal([support.read_picture(tmp_path / f"{i}.png") for i in range(5)], wanted)
    assert seen[-1][:3] == ("frames", 5, 5)
    with pytest.raises(ZeroDivisionError):
        movie.write(tmp_path / "a.mp4", progress=lambda _: 1 / 0)
    assert not list(tmp_path.glob("*.mp4"))
    views = [{"seconds": 0, "view": {"azimuth": 0}}, {"seconds": 1, "view": {"azimuth": 40}}]
    keyed = ziggurat.Movie(store, keyframes={"ziggurat_keyframes": 1, "keyframes": views}, **view)
    assert json.loads(keyed.frame(-1).to_json())["azimuth"] == 40


def rings(pixel_size, pan=(0, 0)):
    y, x = (np.indices((96, 128)) - [[[47.5 - pan[1]]], [[63.5 - pan[0]]]]) * pixel_size
    return 0.4 + 0.2 * np.sin(x / 9) * np.cos(y / 7)


def test_zoomtest_takes_scenes_functions_and_frames(store, tmp_path):
    zoom = {"frames": 24, "ratio": 0.97}
    assert ziggurat.zoomtest(rings, **zoom).passed
    assert not ziggurat.zoomtest(lambda size, pan: rings(size, (pan[0] / 2, 0)), **zoom).passed
    popping = [rings(0.97**k) + 0.15 * (k > 11) for k in range(24)]
    report = ziggurat.zoomtest(popping, ratio=0.97, output=tmp_path)
    assert not report.passed and report["spikes"] == [11]
    assert report.data == json.loads((tmp_path / "report.json").read_text())
    assert len(ziggurat.zoomtest(store, size=(96, 72), instruments="pop", **zoom)["tone"]) == 23
    with pytest.raises(ZeroDivisionError):
        ziggurat.zoomtest(lambda size: rings(size) if size > 0.9 else 1 / 0, **zoom)


def test_the_viewer_serves_arrays_and_leaves_the_scene_free(volume, store):
    scene = ziggurat.Scene(volume)
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with ziggurat.view(scene, no_browser=True) as viewer:
        assert b"<html" in fetch(viewer.address).read()
        assert f'<iframe src="{viewer.address}"' in viewer._repr_html_()
        scene.update(image=store)
    with pytest.raises(OSError):
        fetch(viewer.address)


def test_structures_match_the_headers():
    mirrors = {
        "zg_error": _native.ErrorStruct,
        "zg_source_axis": _native.SourceAxis,
        "zg_source_level": _native.SourceLevel,
        "zg_source_channel": _native.SourceChannel,
        "zg_source": _native.SourceStruct,
        "zg_mark_column": _native.MarkColumn,
        "zg_progress": _native.ProgressStruct,
        "zg_frame_request": _native.FrameRequest,
        "zg_frame_source": _native.FrameSource,
        "zg_viewer_settings": _native.ViewerSettings,
    }
    claims = [f"sizeof({name}) == {ctypes.sizeof(mirror)}" for name, mirror in mirrors.items()]
    for name, mirror in mirrors.items():
        for field, _ in mirror._fields_:
            claims.append(f"offsetof({name}, {field}) == {getattr(mirror, field).offset}")
    text = '#include <ziggurat/ziggurat.h>\n#include "apps/viewer/viewer.h"\n'
    text += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    line = ["cc", "-fsyntax-only", "-Iinclude", "-I.", "-xc", "-"]
    subprocess.run(line, input=text, text=True, cwd=support.ROOT, check=True)
