"""The peers' conda-forge environments, made on first use under $ZIGGURAT_BENCH_PEERS."""

import os
import shutil
import sys
from pathlib import Path

from .measure import CORES, ROOT, output_of

# They do not solve as one.
PACKAGES = {
    "vtk": ["python=3.11", "vtk-base=9.7", "tensorstore=0.1.82", "mesalib", "pillow"],
    "ospray": ["ospray=3.2"],
    "ds": ["python=3.12", "datashader", "dask-core", "pyarrow", "pillow"],
}


def environment(name: str) -> Path:
    prefix = Path(os.environ.get("ZIGGURAT_BENCH_PEERS", ROOT / ".cache/peers")).resolve() / name
    if not any(prefix.glob("conda-meta/*.json")):
        tool = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if not tool:
            raise RuntimeError("the peers need micromamba, mamba or conda; or pass --no-peers")
        print(f"Installing into {prefix}: {' '.join(PACKAGES[name])}", file=sys.stderr)
        channel = ["--override-channels", "--channel", "conda-forge"]
        output_of([tool, "create", "--yes", "--prefix", prefix, *channel, *PACKAGES[name]])
    return prefix


def peer(name: str, script: str, *arguments: object) -> list[object]:
    """The command that runs bench/peers/SCRIPT.py in the environment `name`."""
    settings = ["VTK_DEFAULT_OPENGL_WINDOW=vtkEGLRenderWindow", f"LP_NUM_THREADS={CORES}"]
    python = environment(name) / "bin" / "python"
    return ["env", *settings, python, "-m", f"bench.peers.{script}", *arguments]
