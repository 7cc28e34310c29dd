"""What `info` reports."""

import numpy as np
import pytest
from ome_stores import axes, counting, info, multiscale, scale, translation, xyz

from support import Level, run, write_image
from support.arrays import edit_json, write_zarr


def test_the_light_sheet_pyramid_has_its_known_spans_and_overshoot():
    levels = info("demo:organoid")["levels"]
    assert [xyz(level["span"]) for level in levels] == [[2**k, 2**k, 1] for k in range(5)]
    assert [level["brick_count"] for level in levels] == [780, 210, 45, 18, 6]
    overshoot = [xyz(level["overshoot"])[:2] for level in levels]
    assert overshoot == [[0, 0], [0, 0.49], [0.42, 0.82], [0.21, 1.07], [0.1, 0]]


def test_each_breach_has_its_level_axis_value_and_range(tmp_path):
    levels = [Level(counting((16, 16))), Level(counting((8, 4)), (2, 2), (-1, 0.5))]
    store = write_image(tmp_path, levels, voxel=(0.3, 0.7))
    assert info(store)["breaches"] == [
        {"level": 1, "axis": "y", "rule": "translation", "value": -1, "allowed": [-0.5, 1.5]},
        {"level": 1, "axis": "x", "rule": "end", "value": 7.5, "allowed": [13.5, 17.5]},
    ]
    assert "level 1, axis y: translation is -1; allowed: -0.5 to 1.5" in run("info", store).stdout


@pytest.mark.parametrize(
    ("shapes", "chunks", "words"),
    [
        ([(1, 1, 50000, 50000)], (1, 1, 512, 512), "no pyramid"),
        ([(1, 64, 512, 512)], (1, 1, 512, 512), "one plane thick"),
        ([(1, 250, 250, 250)], (1, 250, 250, 250), "A chunk holds 30 MiB"),
        ([(1, 256, 256, 256)], (1, 8, 8, 8), "each costs a request"),
        ([(9, 1, 64, 64)], (3, 1, 64, 64), "spans 3 time points"),
        ([(1, 1, 800, 800), (1, 1, 100, 100)], (1, 1, 256, 256), "8 times as coarse"),
        ([(1, 600, 256, 256), (1, 600, 128, 128)], (1, 64, 64, 64), "No level reduces z"),
        ([(1, 256, 256, 256), (1, 128, 128, 128)], (1, 64, 64, 64), None),
    ],
)
def test_advice_names_what_will_be_slow(tmp_path, shapes, chunks, words):
    ratios = [np.divide(shapes[0], shape) for shape in shapes]
    transforms = [[scale(*ratio), translation(*(ratio - 1) / 2)] for ratio in ratios]
    store = multiscale(tmp_path, shapes, transforms, axes=axes("tzyx"))
    edit_json(store / "0/.zarray", chunks=chunks)
    advice = info(store)["advice"]
    assert len(advice) == (1 if words else 0)
    assert not words or words in run("info", store).stdout


def test_shards_and_codecs_are_listed(tmp_path):
    store = write_zarr(tmp_path / "a", counting((32, 32)), chunks=(4, 8), shards=(16, 16))
    level = info(store)["levels"][0]
    assert (level["chunks"], level["shards"]) == ([4, 8], [16, 16])
    assert "zstd" in level["codecs"]


def test_names_reach_the_terminal_as_text(tmp_path):
    name = "a\x1b[2J\x9b\nb"
    store = multiscale(
        tmp_path,
        [(2, 2)],
        axes=axes([name, "x"], name),
        version=name,
        beside={"omero": {"channels": [{"label": name}]}},
    )
    text = run("info", store).stdout
    assert text.count(r"a\x1b[2J\x9b\x0ab") == 5
    assert not {"\x1b", "\x9b"} & set(text + run("info", store, json=True).stdout)
    assert info(store)["channels"][0]["name"] == name


def test_marks_and_saved_scenes_are_described_too(tmp_path):
    marks = tmp_path / "spots.csv"
    marks.write_text("x,y,gene\n1,2,a\n3,5,b\n")
    report = info(marks)
    assert (report["kind"], report["count"]) == ("marks", 2)
    assert {"name": "gene", "categories": 2} in report["columns"]
    assert "no image" in run("check", marks, status=2).stderr
    store = write_image(tmp_path / "a", counting((4, 4)))
    run("render", store, "-o", tmp_path / "a.png", marks=marks, save_scene=tmp_path / "a.json")
    report = info(tmp_path / "a.json")
    assert [report["kind"], report["others"][0]["kind"]] == ["image", "marks"]
