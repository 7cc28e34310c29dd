#!/usr/bin/env python3
"""Writes an OpenCL file, with the headers that it includes, as a C string.

Usage: opencl_source.py ROOT FILE OUTPUT DEPFILE
"""

import re
import sys
from pathlib import Path

INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
CPU_ONLY = "kernel/lanes_cpu.h"


def expanded(root: Path, name: str, seen: list[str]) -> str:
    if name in seen or name == CPU_ONLY:
        return ""
    seen.append(name)
    return INCLUDE.sub(lambda match: expanded(root, match[1], seen), (root / name).read_text())


def main(root: str, name: str, output: str, depfile: str) -> None:
    seen: list[str] = []
    lines = expanded(Path(root), name, seen).splitlines(keepends=True)
    rows = "\n".join("".join(f"{byte}," for byte in line.encode("ascii")) for line in lines)
    Path(output).write_text(f"const char zg_opencl_source[] = {{\n{rows}0}};\n")
    paths = (str(Path(root, file)).replace(" ", "\\ ") for file in seen)
    Path(depfile).write_text(f"{output}: {' '.join(paths)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
