"""Writes the page's files as C arrays. Usage: embed.py OUTPUT.c FILE..."""

import sys
from pathlib import Path

TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def main(output: str, *names: str) -> None:
    arrays, rows = [], []
    for number, path in enumerate(map(Path, names)):
        array = f"file_{number}"
        values = ",".join(map(str, path.read_bytes()))
        arrays.append(f"static const unsigned char {array}[] = {{{values}}};")
        rows.append(
            f'{{"{path.name}", "{TYPES[path.suffix]}; charset=utf-8", {array}, sizeof {array}}},'
        )
    lines = ['#include "server.h"', *arrays, "const asset viewer_assets[] = {", *rows, "{0}};", ""]
    Path(output).write_text("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
