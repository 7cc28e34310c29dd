"""Runs the commands that the README and the manual show, and follows their links."""

import gzip
import re
import shlex
import subprocess

import numpy as np
import pytest

from support import ROOT, block_pyramid, command, run, write_image, write_labels

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
LABEL_NAMES = ["nuclei", "cells"]
TEXT_FILES = {
    ".csv": "x,y,z,t,track,gene\n10,12,5,0,1,EPCAM\n20,22,9,1,1,CD3E\n",
    ".swc": "1 1 5 5 5 1 -1\n2 3 15 9 7 1 1\n",
    ".txt": "0\n10\n25\n70\n",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Stands in for every store that a page names, remote ones included."""
    data = np.random.default_rng(1).integers(0, 999, (4, 2, 48, 64, 64), np.uint16)
    path = tmp_path_factory.mktemp("manual") / "store"
    channels = [{"label": "DAPI"}, {"label": "GFP"}]
    write_image(path, block_pyramid(data, [(1, 2, 2)]), omero={"channels": channels})
    for name in LABEL_NAMES:
        write_labels(path, data[0, 0] // 900, name=name)
    return path


def commands_of(page):
    for block in re.findall(r"^```(?:sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        pattern = r"^(?:\$ )?(?:\w+=\S+ )*(?:build/)?ziggurat (\w.*)"
        for line in re.findall(pattern, block.replace("\\\n", " "), re.M):
            line = re.split(r" [|>&] ?", re.sub(r"\$\{?\w+\}?", "0", line))[0]
            yield shlex.split(line, comments=True)


def stand_in(word, store, folder):
    if "://" in word or re.search(r"\.zarr(\.zip)?/?(#.*)?$", word):
        return str(store)
    for suffix, text in TEXT_FILES.items():
        if word.endswith((suffix, f"{suffix}.gz")) and not (folder / word).exists():
            with (gzip.open if word.endswith(".gz") else open)(folder / word, "wt") as file:
                file.write(text)
    return str(ROOT / word) if word.startswith("docs/") else word


def shortened(words):
    """Small pictures and few frames, since only the command is on trial."""
    if words[0] not in ("render", "movie", "zoomtest") or {"--native", "--images"} & set(words):
        return words
    many_frames = words[0] != "render" and "--part" not in words
    return [*words, "--size", "64x48", *(["--frames", "12"] if many_frames else [])]


def start_viewer(words, folder):
    line = command(*words, no_browser=True, port=0)
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as viewer:
        first_line = viewer.stdout.readline()
        viewer.terminate()
    assert "http://" in first_line, line


@pytest.mark.unsanitized
@pytest.mark.parametrize("page", [p for p in PAGES if any(commands_of(p))], ids=lambda p: p.name)
def test_the_commands_run(page, store, tmp_path):
    """A JSON block after a line that ends in `NAME.json`: is that file."""
    for name, text in re.findall(r"`([\w-]+\.json)`:\n\n```json\n(.*?)```", page.read_text(), re.S):
        (tmp_path / name).write_text(text)
    for words in commands_of(page):
        words = [stand_in(word, store, tmp_path) for word in words]
        if words[0] == "view":
            start_viewer(words, tmp_path)
            continue
        done = run(*shortened(words), cwd=tmp_path, status=None)
        found_a_fault = words[0] in ("check", "zoomtest") and done.returncode == 1 and done.stdout
        assert done.returncode == 0 or found_a_fault, f"{shlex.join(words)}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
