import json
import tempfile
from pathlib import Path

from support import pick, run


def resolved(*arguments, **options):
    """The scene that a command line gives, with every automatic choice made."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.json"
        run("pick", *arguments, pixel=(0, 0), save_scene=path, **options)
        return json.loads(path.read_text())


def shown(scene, layer=0):
    return [channel for channel in scene["layers"][layer]["channels"] if channel["visible"]]


def middle(*arguments, **options):
    """The pick at the centre."""
    return pick(*arguments, size=(5, 5), pixel=(2, 2), **{"level": 0, "pixel_size": 0.1, **options})
