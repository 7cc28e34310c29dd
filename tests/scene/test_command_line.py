import json
import os
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from scenes import middle, resolved, shown

from support import PROGRAM, ROOT, command, fails, render, run, stats, values, write_image


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--mode best", "slice, mip"),
        ("--mod mip", "did you mean --mode"),
        ("--size 100", "WxH"),
        ("--size 0x10", "1 to 65500"),
        ("--pixel-size 0", "--pixel-size"),
        ("--pixel-size nan", "finite"),
        ("--azimuth", "needs a value"),
        ("--steps-per-voxel 9", "at most 8"),
        ("--window 5:5", "differ"),
        ("--window 0,5:1", "2 numbers"),
        ("--color blurple", "blurple"),
        ("--opacity 5:0,1:1", "ascend"),
        ("--opacity 0:2", "0 to 1"),
        ("--center w=1", "x, y or z"),
        ("--affine 1,0,0,0,1,0,0,0,0,0,1,0", "inverted"),
        ("--clip-plane 0,0,0,1", "direction"),
        ("--clip-box x=2:1", "above"),
        ("--label-only 18446744073709551616", "64-bit"),
        ("--memory lots", "512M"),
        ("--device tpu", "opencl:N"),
        ("--threads 0", "--threads"),
        ("second.zarr", "one SOURCE"),
    ],
)
def test_wrong_usage_is_named_before_the_source_is_opened(arguments, named):
    assert named in fails("missing.zarr", *arguments.split(), status=2)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"channel": "RFP"}, "DAPI, GFP, spare"),
        ({"channel": 3}, "0 to 2"),
        ({"at": "t=4"}, "0 to 3"),
        ({"at": "q=0"}, "t, c, z, y, x"),
        ({"level": 2}, "its last is 1"),
    ],
)
def test_what_the_source_lacks_is_named(series, options, named):
    assert named in fails(series, status=2, **options)


def test_missing_things_fail(series):
    assert "missing.zarr" in fails("missing.zarr")
    assert "demo:organoid" in fails("demo:nothing")
    assert "which has: cells" in fails(series, labels="nuclei")


def test_commands_need_their_arguments(series, tmp_path):
    assert "render" in run(status=2).stderr
    assert "no command" in run("draw", status=2).stderr
    assert "-o" in run("render", series, status=2).stderr
    assert "outside" in run("pick", series, size=(4, 4), pixel=(4, 0), status=2).stderr
    run("render", series, "-o", tmp_path / "a.bmp", status=2)
    assert "mean" in run("render", series, "-o", tmp_path / "a.npy", mode="iso", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_options_come_in_any_order_and_either_spelling(series):
    words = ["--at=t=2,z=5", "--azimuth=-20", "--voxel-size=z=3", "--window=-5:9", "--channel=1"]
    words += ["--label-opacity=0.25", "--labels=cells"]
    spaced = [part for word in reversed(words) for part in word.split("=", 1)]
    first, second = resolved(series, *words), resolved(*spaced, series)
    for scene in (first, second):
        assert (scene["azimuth"], scene["center"]["z"], scene["at"]) == (-20, 15, {"t": 2})
        assert [(c["channel"], c["window"]) for c in shown(scene)] == [(1, [-5, 9])]
        assert scene["layers"][1]["label_opacity"] == 0.25


def test_channel_options_apply_to_the_channel_named_last(series):
    line = "--gamma 2 --channel spare --color red --window 1:2 --channel dapi --gamma 3"
    channels = shown(resolved(series, *line.split()))
    assert [(c["channel"], c["color"], c["window"], c["gamma"]) for c in channels] == [
        (2, "red", [1, 2], 2),
        (0, "#0000ff", [0, 400], 3),
    ]
    assert middle(series, *line.split(), at="z=3")["values"] == [203, 3]
    assert middle(series, at="c=2,z=3")["values"] == [203]


def test_image_options_apply_to_the_image_named_last(series):
    line = [series, "--channel", 0, "--image", series, "--channel", 1, "--voxel-size", "z=4"]
    scene = resolved(*line)
    assert [layer["name"] for layer in scene["layers"]] == ["series", "series-2"]
    assert middle(*line, center="x=5,y=5,z=12")["values"] == [6, 103]


def test_output_never_goes_into_a_source(series, tmp_path):
    store = shutil.copytree(series, tmp_path / "copy.zarr")
    (tmp_path / "link").symlink_to(store)
    (tmp_path / "times.png").write_text("0\n1\n2\n3\n")
    run("render", store, "-o", tmp_path / "a.png", size=(8, 8), save_scene=tmp_path / "s.json")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for line in (
        [store, "-o", store / "a.png"],
        [store, "-o", tmp_path / "link/0/a.png"],
        ["link", "-o", "copy.zarr/../copy.zarr/a.npy"],
        [store, "-o", "b.png", "--stats", store / ".zattrs"],
        [store, "-o", "times.png", "--timestamps", "times.png"],
        [series, "--image", store, "-o", "b.png", "--save-scene", store / "0/.zarray"],
        ["s.json", "-o", "b.png", "--save-scene", "s.json"],
    ):
        assert "will not write" in run("render", *line, cwd=tmp_path, status=2).stderr
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_stats_count_the_frame(series):
    counted = stats(series, size=(32, 24), threads=3, memory="1.5g")
    assert len(counted["frame_ms"]) == 1 and counted["device"]
    assert (counted["threads"], counted["memory"]) == (3, 3 << 29)
    assert min(counted[key] for key in ("chunks_read", "bytes_read", "brick_misses")) > 0
    assert counted["chunks_absent"] == 0


def test_threads_follow_the_affinity(series, tmp_path):
    line = command("render", series, "-o", tmp_path / "a.png", stats=tmp_path / "s.json")
    subprocess.run(["taskset", "-c", str(min(os.sched_getaffinity(0))), *line], check=True)
    assert json.loads((tmp_path / "s.json").read_text())["threads"] == 1


def test_a_view_of_absent_chunks_is_noted(series, tmp_path):
    store = write_image(tmp_path / "empty.zarr", np.ones((8, 8), "u1"))
    assert not run("render", store, "-o", tmp_path / "a.png").stderr
    (store / "0/0.0").unlink()
    assert "absent" in run("render", store, "-o", tmp_path / "a.png").stderr


def test_a_picture_past_the_budget_is_refused(series):
    assert "budget" in fails(series, size=(30000, 30000), memory="64M")


def test_colors(tmp_path):
    ramp = write_image(tmp_path / "ramp.zarr", np.arange(256, dtype="u1")[None].repeat(2, 0))

    def ends(color):
        return render(ramp, native=True, window=(0, 255), color=color)[0, [0, 255]].tolist()

    for orange in ("orange", "#FF8000", "ff8000", "255,128,0"):
        assert ends(orange) == [[0, 0, 0], [255, 128, 0]]
    assert ends("#f80") == [[0, 0, 0], [255, 136, 0]]
    assert ends("Viridis") == [[68, 1, 84], [253, 231, 37]] == ends("viridis_r")[::-1]
    assert ends("blue,black,red") == [[0, 0, 255], [255, 0, 0]]
    assert np.array_equal(values(ramp, native=True)[0, 0], np.arange(256))


def test_ctrl_c_stops_a_render_and_leaves_nothing(tmp_path):
    slow = {"mode": "mean", "size": (4000, 4000), "steps_per_voxel": 8, "supersample": 2}
    line = command("render", "demo:organoid", "-o", tmp_path / "a.png", azimuth=30, **slow)
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert not list(tmp_path.iterdir())


def test_every_option_is_in_the_manual_the_docs_and_completion():
    names = re.findall(r"^  (?:-\w, )?(--[\w-]+)", run("help", "render").stdout, re.M)
    assert len(names) > 40
    manual = run("help", "--man").stdout.replace("\\-", "-")
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    fish = run("completion", "fish").stdout.replace("-l ", "--")
    for text in (manual, docs, fish):
        assert [name for name in names if not re.search(rf"{name}\b(?!-)", text)] == []


@pytest.mark.parametrize(
    ("words", "offered"),
    [("re", "render"), ("render --mode mi", "mip minip"), ("pick --pixel-", "--pixel-size")],
)
def test_bash_completes(words, offered):
    script = f"""source <("$0" completion bash); COMP_WORDS=(ziggurat {words})
        COMP_CWORD={len(words.split())}; _ziggurat; echo "${{COMPREPLY[*]}}" """
    assert subprocess.check_output(["bash", "-c", script, PROGRAM], text=True).strip() == offered
