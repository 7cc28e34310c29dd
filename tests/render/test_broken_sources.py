"""A frame that cannot be finished fails, names the key and the cause, and leaves no file."""

import json
import shutil

import pytest
from specimens import OBLIQUE

from support import fails, run

CHUNK = "0.0.0.0"


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


DAMAGE = {
    "short chunk": (CHUNK, lambda p: p.write_bytes(b"abc"), f"0/{CHUNK}", "bytes"),
    "empty chunk": (CHUNK, lambda p: p.write_bytes(b""), f"0/{CHUNK}", "bytes"),
    "chunk is a loop": (CHUNK, lambda p: (p.unlink(), p.symlink_to(p.name)), f"0/{CHUNK}", "link"),
    "not compressed": (".zarray", lambda p: edit(p, compressor={"id": "zstd"}), "0/", "zstd"),
    "unknown codec": (".zarray", lambda p: edit(p, compressor={"id": "lzham"}), ".zarray", "lzham"),
    "unknown type": (".zarray", lambda p: edit(p, dtype="<c8"), ".zarray", "c8"),
    "cut metadata": (".zarray", lambda p: p.write_text('{"shape": ['), ".zarray", "JSON"),
    "missing level": ("", shutil.rmtree, "0", "array"),
}


@pytest.mark.parametrize("mode", ["slice", "mip"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_store(grainy, tmp_path, damage, mode):
    file, harm, key, cause = DAMAGE[damage]
    store = shutil.copytree(grainy.path, tmp_path / "store")
    harm(store / "0" / file)
    message = fails(store, mode=mode, level=0, window=(0, 900), size=(40, 30), **OBLIQUE)
    assert key in message and cause in message.replace(str(tmp_path), "")


def test_broken_labels_fail_the_picture(grainy, tmp_path):
    store = shutil.copytree(grainy.path, tmp_path / "store")
    (store / "labels/cells/0/0.0.0").write_bytes(b"abc")
    assert "cells/0/0.0.0" in fails(store, labels="cells", level=0)


def test_a_failure_keeps_the_earlier_picture(grainy, tmp_path):
    store = shutil.copytree(grainy.path, tmp_path / "store")
    (store / "0" / CHUNK).write_bytes(b"abc")
    (tmp_path / "a.png").write_bytes(b"earlier")
    run("render", store, "-o", tmp_path / "a.png", level=0, status=1)
    assert (tmp_path / "a.png").read_bytes() == b"earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "store"]
