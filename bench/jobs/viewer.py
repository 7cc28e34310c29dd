"""The interactive viewer: its first picture, its frame rates, and its memory under random input."""

import io
import math
import random
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from ..datasets import dataset
from ..measure import Figure, Job, median
from ..viewer_client import Frame, Json, Tab, viewing

SIZE = [1920, 1080]
INPUT_RATE = 120  # views a second, from a fast screen

NAVIGATION = "performance.getEntriesByType('navigation')[0]"
FIRST_PICTURES = """() => new Promise((resolve) => {
  const times = [];
  (function look() {
    const canvas = document.querySelector('.pane:not([hidden]) .picture');
    if (!times.length && canvas && canvas.width > 1) times.push(performance.now());
    if (document.querySelector('[data-state=ready]')) resolve([...times, performance.now()]);
    else setTimeout(look, 2);
  })();
})"""


def first_picture(name: str, *options: str) -> Callable[[Path], Figure]:
    """From the start of navigation, in a running browser, to a server that has drawn nothing."""

    def measure(folder: Path) -> Figure:
        from playwright.sync_api import sync_playwright

        figures = []
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for _ in range(5):
                with viewing(dataset(name), *options) as viewer:
                    page = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]})
                    time.sleep(0.7)  # the tab's own start-up
                    page.add_init_script(f"window.times = ({FIRST_PICTURES})()")
                    page.goto(viewer.address)
                    first, final = page.evaluate("window.times")
                    loaded = page.evaluate(f"{NAVIGATION}.loadEventStart")
                    note = f"page loaded after {loaded:.0f} ms, lossless after {final:.0f} ms"
                    figures.append(Figure(first, note=note))
                    page.close()
        return median(figures)

    return measure


def move(tab: Tab, view_at: Callable[[float], Json], seconds: float) -> tuple[list[Frame], float]:
    """The frames that came during the motion, and the time from its end to the final frame."""
    tab.show(view_at(0))
    tab.settle()
    start = time.monotonic()
    for step in range(1, round(seconds * INPUT_RATE) + 1):
        time.sleep(max(0, start + step / INPUT_RATE - time.monotonic()))
        tab.show(view_at(step / INPUT_RATE))
    end, frames = time.monotonic(), tab.settle()
    return [frame for frame in frames if frame.time <= end], frames[-1].time - end


def rate(name: str, camera: Callable[[float], Json]) -> Callable[[Path], Figure]:
    def measure(folder: Path) -> Figure:
        from PIL import Image

        seconds = 4
        with viewing(dataset(name)) as viewer, viewer.tab() as tab:
            scene = viewer.scene(size=SIZE)
            frames, settling = move(tab, lambda at: scene | camera(at), seconds)
            peak = viewer.peak_mib()
        width = statistics.median(Image.open(io.BytesIO(frame.picture)).width for frame in frames)
        whole = sum(frame.header["complete"] for frame in frames) / len(frames)
        note = (
            f"{len(frames) / seconds:.0f} frames a second, {width:.0f} pixels wide, "
            f"{whole:.0%} fully loaded; lossless {settling * 1e3:.0f} ms after the last input"
        )
        return Figure(seconds * 1e3 / len(frames), mib=peak, note=note)

    return measure


def pan(pixel_size: float) -> Callable[[float], Json]:
    """1,500 pixels a second, over tiles that have not been read."""
    return lambda at: {
        "pixel_size": pixel_size,
        "center": {"x": 2000 + 1200 * at * pixel_size, "y": 2000 + 900 * at * pixel_size, "z": 0},
    }


def orbit(mode: str) -> Callable[[float], Json]:
    """60 degrees a second, with the volume filling the picture's height."""
    return lambda at: {"mode": mode, "pixel_size": 0.7, "azimuth": 22.5 + 60 * at, "elevation": 25}


def wander(scene: Json, extent: list[float], chance: random.Random) -> Json:
    """One random change, as a restless user might make."""
    size = scene["pixel_size"]
    center = {a: v + chance.gauss(0, 30) * size for a, v in scene["center"].items()}
    small: list[Json] = [
        {"center": center},
        {"pixel_size": min(max(size * math.exp(chance.gauss(0, 0.15)), 0.05), 30)},
        {"azimuth": scene["azimuth"] + chance.gauss(0, 5) * (scene["mode"] != "slice")},
    ]
    large: list[Json] = [
        {"center": {axis: chance.uniform(0, side) for axis, side in zip("xyz", extent)}},
        {"size": [chance.randint(1, SIZE[0]), chance.randint(1, SIZE[1])]},
        {"mode": chance.choice(["slice", "slice", "mip", "mean", "iso", "composite"])},
        {"azimuth": chance.choice([0, -90, 31]), "elevation": chance.choice([0, 0, -90, 17])},
        {"layers": [layer | {"visible": chance.random() < 0.8} for layer in scene["layers"]]},
    ]
    return scene | chance.choice(large if chance.random() < 0.1 else small)


def random_input(folder: Path, seconds: float = 600, budget: int = 256) -> Figure:
    """Two tabs that come and go, on a volume and labels of three times the budget."""
    chance, frames, errors = random.Random(1), 0, set()
    start = time.monotonic()
    with viewing(dataset("nuclei"), "--labels", "nuclei", "--memory", f"{budget}M") as viewer:
        scenes = [viewer.scene(size=SIZE)] * 4
        while time.monotonic() < start + seconds:
            with viewer.tab() as one, viewer.tab() as two:
                for _ in range(200):
                    index = chance.randrange(4)
                    scenes[index] = wander(scenes[index], [512] * 3, chance)
                    (one, two)[index // 2].show(scenes[index], pane=index % 2)
                    time.sleep(1 if chance.random() < 0.02 else 0.02)
            headers = [frame.header for tab in (one, two) for frame in list(tab.frames.queue)]
            frames += len(headers)
            errors |= {header["error"] for header in headers if "error" in header}
        note = f"budget {budget} MiB; {frames} frames; errors: {sorted(errors)}"
        return Figure((time.monotonic() - start) * 1e3, mib=viewer.peak_mib(), note=note)


def jobs() -> list[Job]:
    return [
        Job("viewer-first-slide", first_picture("slide"), target="under 300 ms"),
        Job("viewer-first-mip", first_picture("nuclei", "--mode", "mip"), target="under 300 ms"),
        Job("viewer-pan-native", rate("slide", pan(1)), target="under 16.7 ms"),
        Job("viewer-pan-blended", rate("slide", pan(1.6)), target="under 16.7 ms"),
        Job("viewer-orbit-mip", rate("nuclei", orbit("mip")), target="under 33 ms"),
        Job("viewer-orbit-composite", rate("nuclei", orbit("composite")), target="under 33 ms"),
        Job("random-input", random_input, target="memory within the budget"),
    ]
