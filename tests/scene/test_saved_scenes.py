import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scenes import resolved, shown

from support import fails, read_picture, render, run
from support.server import LOOPBACK, Server

VERSION_1 = Path(__file__).with_name("version_1.json")
# The command line that the stored scene stands for.
VERSION_1_OPTIONS = """--mode mip --size 48x40 --center x=7,y=6,z=7 --pixel-size 0.5 --azimuth 25
    --elevation -10 --roll 5 --fov 20 --at t=1 --slab 12 --clip-box x=1: --clip-plane 0,1,0,10
    --level 0 --lod-bias 2 --level-blend off --interpolation nearest --steps-per-voxel 2
    --supersample 2 --shading --attenuation 0.1 --scale-bar --timestamp --quality 80
    --voxel-size z=1.5 --unit nanometer --affine 1,0,0.25,0,0,1,0,0,0,0,1,0 --placement strided
    --channel 1 --window 1000:1200 --color viridis --gamma 0.5 --opacity 1000:0,1200:0.5
    --threshold 1100 --labels cells --label-opacity 0.25 --label-outline 1 --label-surface flat
    --label-only 18446744073709551615,2 --label-highlight 2"""


def write(path, scene):
    path.write_text(json.dumps({"ziggurat_scene": 1, **scene}))
    return path


def test_a_version_1_scene_keeps_its_meaning(series, tmp_path):
    (tmp_path / "series.zarr").symlink_to(series)
    stored = shutil.copy(VERSION_1, tmp_path)
    picture = render(stored)
    assert picture.std() > 10
    assert np.array_equal(picture, render(series, *VERSION_1_OPTIONS.split()))
    assert resolved(stored)["layers"][1]["label_only"] == ["2", str(2**64 - 1)]


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "composite", "azimuth": 100 / 3, "fov": 30, "channel": 2, "labels": "cells"},
        {"mode": "iso", "elevation": 1e-3, "time": 70},
        {"native": True, "level": 1, "voxel_size": "y=0.7", "at": "z=5"},
    ],
)
def test_a_saved_scene_repeats_its_picture_and_itself(series, tmp_path, options):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    picture = render(series, size=(40, 30), save_scene=first, **options)
    assert np.array_equal(picture, render(first, save_scene=second))
    assert first.read_text() == second.read_text()


def test_options_change_a_saved_scene(series, tmp_path):
    run("pick", series, pixel=(0, 0), labels="cells", gamma=2, save_scene=tmp_path / "s.json")
    scene = resolved(tmp_path / "s.json", channel="GFP", labels="cells", label_outline=3, time=60)
    assert [(c["channel"], c["gamma"]) for c in shown(scene)] == [(1, 2)]
    assert [layer["label_outline"] for layer in scene["layers"][1:]] == [3]
    assert scene["at"] == {"t": 2}
    refitted = resolved(tmp_path / "s.json", size=(512, 384), pixel_size="auto")
    assert refitted["pixel_size"] == 2 * scene["pixel_size"]


def test_a_scene_can_move_with_its_data_or_alone(series, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(series, project / "data" / "my series.zarr")
    (project / "figures").mkdir()
    (project / "times.txt").write_text("0\n1\n5\n9\n")
    options = {"size": (16, 12), "timestamps": "times.txt", "save_scene": "figures/s.json"}
    run("render", "data/my series.zarr/", "-o", "a.png", cwd=project, **options)
    picture = read_picture(project / "a.png")
    assert np.array_equal(render(shutil.copy(project / "figures/s.json", tmp_path)), picture)
    moved = project.rename(tmp_path / "moved")
    assert np.array_equal(render(moved / "figures/s.json"), picture)


def test_a_hand_written_scene_needs_little(series, tmp_path):
    path = tmp_path / "s.json"
    text = """\ufeff{
        "layers": [{"source": "HERE", "channels": ["GFP", {"channel": 0, "color": "red"}]},],
        "size": "16x12", // a comment\r
        "pixel-size": null, "plane": "xz", "ziggurat_scene": 1}"""
    path.write_text(text.replace("HERE", str(series)))
    line = "--channel 1 --channel 0 --color red --size 16x12 --plane xz"
    assert np.array_equal(render(path), render(series, *line.split()))


@pytest.mark.parametrize(
    ("top", "layer", "named"),
    [
        ({"azimut": 3}, {}, "'azimut'; did you mean 'azimuth'"),
        ({"window": [0, 1]}, {}, "'window' belongs in an entry of channels"),
        ({"size": [0, 4]}, {}, "size"),
        ({"ziggurat_scene": 2}, {}, "version 2"),
        ({"ziggurat_scene": None}, {}, "not a Ziggurat scene"),
        ({"layers": []}, {}, "at least one layer"),
        ({}, {"channels": [{"gama": 1}]}, "layers[0]: channels[0]: unknown option 'gama'"),
        ({}, {"channels": [0, "DAPI"]}, "twice"),
        ({}, {"kind": "mesh"}, "image, labels or marks"),
        ({}, {"source": "gone.zarr"}, "gone.zarr"),
    ],
)
def test_a_broken_scene_fails_by_name(series, tmp_path, top, layer, named):
    path = write(tmp_path / "s.json", {"layers": [{"source": str(series), **layer}], **top})
    message = fails(path)
    assert "s.json" in message and named in message


def test_credentials_are_never_saved(series, tmp_path):
    with Server(series.parent) as server:
        address = server.url.replace("://", "://me:hunter2@") + "/series.zarr?token=s3cret"
        done = run(
            "pick",
            address,
            pixel=(0, 0),
            labels="cells",
            save_scene=tmp_path / "s.json",
            env=LOOPBACK,
        )
        text = (tmp_path / "s.json").read_text()
        assert json.loads(text)["layers"][0]["source"] == f"{server.url}/series.zarr"
    assert "without the password" in done.stderr
    assert not any(secret in text + done.stderr for secret in ("hunter2", "s3cret"))
