"""Drives the real page in Chromium."""

import base64
import json
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from viewer_support import BIG_ID, HOSTILE_NAME, Tunnel, decoded

from bench.viewer_client import viewing
from support import read_picture, render, run

pytestmark = pytest.mark.unsanitized
expect.set_options(timeout=30000)

SETTLED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const deadline = performance.now() + 60000;
  do { await frame(); await frame(); }
  while (document.body.dataset.state !== 'ready' && performance.now() < deadline);
  return document.body.dataset.state;
}"""


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Page:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.mouse, self.press, self.label = (
            self.page.mouse,
            self.page.keyboard.press,
            self.page.get_by_label,
        )
        self.page.goto(address)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True).first
        box.fill(text)
        box.blur()

    def picture(self, pane=0):
        """The settled frame."""
        assert self.page.evaluate(SETTLED) == "ready"
        canvas = self.page.locator(f'[data-pane="{pane}"] .picture')
        return decoded(base64.b64decode(canvas.evaluate("c => c.toDataURL()").split(",")[1]))

    def middle(self, pane=0):
        box = self.page.locator(f'[data-pane="{pane}"]').bounding_box()
        return box["x"] + box["width"] // 2, box["y"] + box["height"] // 2

    def drag(self, start, right, down):
        self.mouse.move(*start)
        self.mouse.down()
        self.mouse.move(start[0] + right, start[1] + down, steps=2)
        self.mouse.up()

    def download(self, button):
        with self.page.expect_download() as started:
            self.button(button).click()
        path = started.value.path()
        return path.rename(path.with_name(f"{path.name}-{started.value.suggested_filename}"))

    def scene_file(self):
        self.button("Export").click()
        path = self.download("Download scene")
        self.press("Escape")
        return path

    def scene(self):
        return json.loads(self.scene_file().read_text())

    def assert_shows_its_scene(self, pane=0):
        picture = self.picture(pane)
        assert picture.any()
        np.testing.assert_array_equal(picture, render(self.scene_file()))
        return picture


@pytest.fixture
def open_page(browser, viewer):
    """A script error, a breach of the page's policy or a request to elsewhere fails the test."""
    contexts, faults = [], []

    def open_(address=viewer.address, **options):
        if options or not contexts:
            context = browser.new_context(viewport={"width": 800, "height": 560}, **options)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on(
                "console", lambda line: "Security Policy" in line.text and faults.append(line.text)
            )
            context.on(
                "request",
                lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url),
            )
            contexts.append(context)
        return Page(contexts[-1], address)

    yield open_
    for context in contexts:
        context.close()
    assert not faults


def test_navigating_scrubbing_and_windowing_end_in_the_scene_that_is_downloaded(open_page):
    page = open_page()
    first, before = page.picture(), page.scene()
    x, y = page.middle()
    page.drag((x, y), 30, 20)
    np.testing.assert_array_equal(page.picture()[20:, 30:], first[:-20, :-30])

    page.mouse.move(x + 100, y)
    page.mouse.wheel(0, -120)
    page.page.get_by_role("slider", name="z index").fill("9")
    page.press("]")
    page.press("]")
    page.type("Window to", "1400,5")
    handle = page.page.locator(".handle").first.bounding_box()
    page.drag((handle["x"] + 8, handle["y"] + 20), 40, 0)
    page.assert_shows_its_scene()

    after = page.scene()
    under_pointer = before["center"]["x"] + 70 * before["pixel_size"]
    assert after["pixel_size"] < before["pixel_size"]
    assert after["center"]["x"] + 100 * after["pixel_size"] == pytest.approx(under_pointer)
    assert (after["center"]["z"], after["at"]["t"]) == (18, 2)
    low, high = after["layers"][0]["channels"][0]["window"]
    assert low > 600 and high == 1400.5


def test_a_64_bit_id_is_read_and_highlighted_and_names_stay_text(open_page):
    page = open_page()
    page.button("Add cells").click()
    expect(page.label("Highlight")).to_be_visible()
    plain = page.picture()
    page.mouse.move(*page.middle())
    expect(page.page.locator("#readout")).to_contain_text(f"cells #{BIG_ID}")
    expect(page.page.locator("#readout")).to_contain_text(HOSTILE_NAME)
    assert page.page.locator("img[src=x]").count() == 0
    page.mouse.click(*page.middle())
    expect(page.label("Highlight")).to_have_value(str(BIG_ID))
    assert (page.assert_shows_its_scene() != plain).any()

    page.type("Only", "seven")
    expect(page.page.locator(".toast")).to_contain_text("seven")
    page.press("Escape")
    np.testing.assert_array_equal(page.picture(), plain)


def test_the_planes_are_linked_and_3d_orbits_and_clips(open_page):
    page = open_page()
    page.button("Planes").click()
    xz = page.picture(2)
    page.drag(page.middle(0), 0, 25)
    page.assert_shows_its_scene(0)
    assert (page.picture(2) != xz).any()

    page.button("3D").click()
    page.label("Mode").select_option("composite")
    page.drag(page.middle(3), 50, 0)
    page.page.get_by_text("Clipping").click()
    page.button("Cut away the front").click()
    page.label("Keep x from").press("PageUp")
    page.button("Level-of-detail overlay (D)").click()
    expect(page.page.locator('[data-pane="3"] .legend')).to_contain_text("256 × 192 × 12")
    page.assert_shows_its_scene(3)
    scene = page.scene()
    assert (scene["mode"], scene["azimuth"], len(scene["clip_plane"])) == ("composite", 40, 1)
    assert scene["clip_box"]["x"][0] > 5


def test_a_still_of_any_size_matches_the_copied_command(open_page, tmp_path):
    page = open_page(permissions=["clipboard-read"])
    page.picture()
    page.press("2")
    expect(page.page.locator(".ramp")).to_have_count(1)
    page.press("s")
    page.label("Keep shape").uncheck()
    page.type("Width", "1301")
    page.type("Height", "203")
    page.label("Scale bar").check()
    still = read_picture(page.download("Save still"))
    page.button("Copy command").click()
    expect(page.page.locator(".toast")).to_contain_text("Copied")
    program, *arguments = shlex.split(page.page.evaluate("navigator.clipboard.readText()"))
    run(*arguments, cwd=tmp_path)
    assert program == "ziggurat" and still.shape == (203, 1301, 3)
    np.testing.assert_array_equal(still, read_picture(tmp_path / arguments[-1]))


def test_keyframes_become_a_movie(open_page, store, tmp_path):
    page = open_page()
    page.picture()
    for key in "k+]k":
        page.press(key)
    for label, text in (("Width", "160"), ("Height", "120"), ("Frames a second", "3")):
        page.type(label, text)
    count = ["ffprobe", "-v", "error", "-show_entries", "stream=width,nb_frames", "-of", "csv=p=0"]
    counted = subprocess.check_output([*count, page.download("Render movie")], text=True)
    run(
        "movie",
        store,
        size=(160, 120),
        fps=3,
        keyframes=page.download("Download keyframes"),
        output=tmp_path / "%d.png",
    )
    assert counted.strip() == f"160,{len(list(tmp_path.glob('*.png')))}" != "160,1"


def test_playback_shows_every_time_point_in_order(open_page):
    page = open_page()
    page.picture()
    page.press(" ")
    seen = page.page.get_by_role("slider", name="t index").evaluate("""async (slider) => {
      const seen = [];
      while (seen.length < 6) {
        if (seen.at(-1) !== slider.valueAsNumber) seen.push(slider.valueAsNumber);
        await new Promise(requestAnimationFrame);
      }
      return seen;
    }""")
    assert seen == [(seen[0] + step) % 4 for step in range(6)]
    page.press(" ")
    page.assert_shows_its_scene()


def test_two_tabs_are_independent_and_each_survives_a_reload(open_page):
    one, two = open_page(), open_page()
    untouched = two.picture()
    for key in ("+", "]", ".", "ArrowLeft"):
        one.press(key)
    moved = one.picture()
    assert (moved != untouched).any()
    for page, picture in ((one, moved), (two, untouched)):
        page.page.reload()
        np.testing.assert_array_equal(page.picture(), picture)


def test_a_dropped_connection_recovers_and_meanwhile_the_last_frame_moves(open_page, viewer):
    with Tunnel(viewer.port) as tunnel:
        page = open_page(viewer.address.replace(f":{viewer.port}", f":{tunnel.port}"))
        first = page.picture()
        tunnel.cut()
        expect(page.page.locator("#progress")).to_contain_text("Reconnecting")
        page.drag(page.middle(), 40, 0)
        expect(page.page.locator(".picture").first).to_have_css(
            "transform", "matrix(1, 0, 0, 1, 40, 0)"
        )
        tunnel.down = False
        np.testing.assert_array_equal(page.picture()[:, 40:], first[:, :-40])


def test_a_failed_read_shows_as_an_error_until_it_is_mended(open_page, store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "store.zarr")
    broken = {path: path.read_bytes() for path in (copy / "0").glob("2.*")}
    with viewing(copy) as viewer:
        for path in broken:
            path.write_bytes(b"cut short")
        page = open_page(viewer.address)
        page.picture()
        page.type("t index", "2")
        expect(page.page.get_by_role("alert")).to_contain_text("0/2.")
        expect(page.page.locator("#progress")).to_have_text("Incomplete")
        for path, content in broken.items():
            path.write_bytes(content)
        page.button("Try again").click()
        page.assert_shows_its_scene()
        expect(page.page.get_by_role("alert")).to_have_count(0)


def test_a_dense_screen_gets_every_pixel_and_a_pinch_zooms(open_page):
    page = open_page(device_scale_factor=2, has_touch=True)
    picture, pane = page.picture(), page.page.locator('[data-pane="0"]')
    shot = decoded(pane.screenshot())
    assert shot.shape == picture.shape and shot.shape[1] == 2 * pane.bounding_box()["width"]
    np.testing.assert_array_equal(shot[:-200], picture[:-200])  # above the scale bar and gizmo

    before, (x, y) = page.scene(), page.middle()
    session = page.page.context.new_cdp_session(page.page)
    for kind, reach in (("touchStart", 40), ("touchMove", 80), ("touchEnd", 0)):
        points = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert page.scene()["pixel_size"] == pytest.approx(before["pixel_size"] / 2)


def test_marks_are_filtered_by_category_and_help_lists_the_keys(open_page, tmp_path):
    rows = [f"{x},{y},{'Actb' if x < 5 else 'Gapdh'}" for x in range(10) for y in range(10)]
    (tmp_path / "spots.csv").write_text("\n".join(["x,y,gene", *rows]))
    with viewing(tmp_path / "spots.csv", "--mark-color-by", "gene") as viewer:
        page = open_page(viewer.address)
        left, right = np.array_split(page.picture(), 2, axis=1)
        assert left.any() and right.any()
        category = page.page.locator(".category", has_text="Actb")
        category.click()
        expect(category).to_have_attribute("aria-pressed", "false")
        left, right = np.array_split(page.assert_shows_its_scene(), 2, axis=1)
        assert not left.any() and right.any()
        page.press("?")
        expect(page.page.get_by_role("dialog")).to_contain_text("Fit the data")
