"""Checks format, static analysis, types and structure. Needs a finished build in build/.

Usage: lint.py [PATH...]   With paths, only the files under them are checked.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str]
STRICT = ["clang-22", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def include_faults(files: list[str]) -> Iterator[str]:
    """A folder includes only those that meson.build lists before it; clients, none of them."""
    listing = re.search(r"foreach folder : \[(.*?)\]", Path("meson.build").read_text(), re.DOTALL)
    assert listing
    order = re.findall(r"\w+", listing[1])
    for file in files:
        top, folder, *_ = Path(file).parts
        if top in ("tests", "fuzz", "bench"):
            continue
        allowed = order[: order.index(folder) + 1] if top == "src" else []
        for path in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', Path(file).read_text(), re.M):
            included = re.sub(r"^(\.\./|src/)+", "", path).split("/")[0]
            if included in order and included not in allowed:
                yield f"{file}: may not include {path}"


def symbol_faults() -> Iterator[str]:
    """A prefix keeps both libraries from clashing with the program that links them."""
    for library, table in (("build/libziggurat.so", "--dynamic"), ("build/libziggurat.a", "-g")):
        for line in output_of("nm", table, "--defined-only", library).splitlines():
            fields = line.split()
            if len(fields) == 3 and not fields[2].startswith("zg_"):
                yield f"{library}: exports {fields[2]}, which lacks the prefix zg_"


def tidy_commands(files: list[str], folder: Path) -> Iterator[Command]:
    """A file that is compiled several times, such as the kernel, is analysed once."""
    database = Path("build/compile_commands.json").read_text()
    entries = json.loads(database.replace(" -mno-stv", ""))  # GCC's alone
    compiled = {os.path.relpath(Path(e["directory"], e["file"])): e for e in entries}
    (folder / "compile_commands.json").write_text(json.dumps(list(compiled.values())))
    for file in files:
        if file in compiled:
            yield ["clang-tidy-22", "--quiet", "-p", str(folder), file]


def c_commands(files: list[str]) -> Iterator[Command]:
    if files:
        yield ["clang-format-22", "--dry-run", "--Werror", *files]
    for file in files:
        if file.startswith("include/"):  # programs in older standards can use the library
            for language, standard in (("c", "-std=c11"), ("c++", "-std=c++11")):
                yield [*STRICT, "-x", language, standard, "-pedantic", "-Iinclude", file]
        if file == "src/kernel/opencl.cl":
            yield [*STRICT, "-cl-std=CL1.2", "-target", "spir64", "-Isrc", file]


def python_commands(files: list[str]) -> Iterator[Command]:
    if files:
        yield [sys.executable, "-m", "ruff", "check", "--quiet", *files]
        yield [sys.executable, "-m", "ruff", "format", "--diff", "--quiet", *files]
    if typed := [file for file in files if not file.startswith("tests/")]:
        yield [sys.executable, "-m", "mypy", *typed]
    if any(file.startswith("python/") for file in files):
        yield [sys.executable, "-m", "mypy", "--strict", "--cache-dir=build/mypy", "python"]


def page_commands(files: list[str]) -> Iterator[Command]:
    if files:
        # Debian's ESLint finds its modules unaided only under Debian's own Node.
        yield ["env", "NODE_PATH=/usr/share/nodejs", "eslint", "--format=unix", *files]
        yield ["tsc", "--project", "apps/viewer"]


def fault_of(command: Command) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return f"{' '.join(command[:5])}\n{done.stdout}" if done.returncode else ""


def main(paths: list[str]) -> int:
    listed = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", *paths)
    files = [file for file in listed.splitlines() if Path(file).is_file()]
    c_files = [file for file in files if file.endswith((".c", ".h", ".cl"))]
    faults = [*include_faults(c_files), *(() if paths else symbol_faults())]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        commands = [
            *python_commands([file for file in files if file.endswith((".py", ".pyi"))]),
            *page_commands([file for file in files if file.endswith(".js")]),
            *c_commands(c_files),
            *tidy_commands(c_files, Path(folder)),
        ]
        faults += filter(None, pool.map(fault_of, commands))
    print(*faults, f"lint: {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
