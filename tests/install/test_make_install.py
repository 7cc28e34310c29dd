import json
import os
import subprocess

import numpy as np
import pytest

from support import ROOT, read_picture, render


@pytest.mark.unsanitized
def test_the_example_builds_against_an_installation(tmp_path):
    def shell(line, **environment):
        return subprocess.check_output(
            line, shell=True, text=True, cwd=tmp_path, env=os.environ | environment
        )

    # DESTDIR leaves the build folder's own prefix alone, which other tests are using.
    shell(f"meson install -C '{ROOT}/build' --no-rebuild --quiet --destdir '{tmp_path}/root'")
    (program,) = tmp_path.glob("root/**/bin/ziggurat")
    prefix = program.parents[1]
    (package,) = prefix.glob("**/pkgconfig")
    for file in (
        package.parent / "libziggurat.so.0",
        package.parent / "libziggurat.a",
        "include/ziggurat/ziggurat.h",
        "share/man/man1/ziggurat.1",
        "share/bash-completion/completions/ziggurat",
    ):
        assert (prefix / file).stat().st_size > 0

    shell(f"{program} render demo:organoid --size 64x48 --device cpu -o demo.png")
    assert np.array_equal(
        read_picture(tmp_path / "demo.png"), render("demo:organoid", size=(64, 48), device="cpu")
    )
    flags = f"pkg-config --define-variable=prefix={prefix} --cflags --libs ziggurat"
    archive = f"{flags} --static | sed 's/-lziggurat/-l:libziggurat.a/'"
    for libraries in (flags, archive):
        line = f"cc '{ROOT}/examples/ripples.c' $({libraries}) -o ripples && ./ripples"
        picked = json.loads(shell(line, PKG_CONFIG_PATH=str(package)))
        assert "world" in picked and read_picture(tmp_path / "ripples.png").std() > 10
        (tmp_path / "ripples.png").unlink()
