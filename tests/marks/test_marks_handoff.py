"""The hand-off from marks to tone: exact near, true far, steady and repeatable in between."""

import json

import numpy as np
import pytest
from marks_support import view, write_table

from support import pick, render, run

LONE = {"x": 900.0, "y": 900.0}
WHITE = {"mark_color": "white"}


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    """Squares of side 100 at x = 0, 200 and 400, each four times as dense, and a lone point."""
    random = np.random.default_rng(1)
    squares = [
        random.uniform(0, 100, (50_000 * 4**i, 2)) + np.array([0, 200 * i]) for i in range(3)
    ]
    points = np.concatenate([*squares, [[LONE["y"], LONE["x"]]]])
    path = tmp_path_factory.mktemp("cloud") / "cloud.npy"
    np.save(path, points)
    return path, points


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    """Coarse coordinates, so that many coincide; a quarter of them are B. And the same shuffled."""
    random, folder, count = np.random.default_rng(2), tmp_path_factory.mktemp("genes"), 100_000
    x, y, z = np.round(random.uniform(0, (100, 100, 2), (count, 3)) * 2).T / 2
    gene = np.where(random.random(count) < 0.25, "B", "A").astype("U4")
    gene[0], x[0], y[0] = "rare", 50, 50
    return [
        write_table(folder / name, x=x[order], y=y[order], z=z[order], gene=gene[order])
        for name, order in (("a.csv", np.arange(count)), ("b.csv", random.permutation(count)))
    ]


@pytest.fixture(scope="module")
def walks(tmp_path_factory):
    random = np.random.default_rng(3)
    steps = random.normal(0, 2, (2, 2000, 40)).cumsum(axis=2) + random.uniform(0, 100, (2, 2000, 1))
    track, t = np.indices((2000, 40)).reshape(2, -1)
    x, y = steps.reshape(2, -1).round(3)
    return write_table(tmp_path_factory.mktemp("walks") / "w.csv", x=x, y=y, t=t, track=track)


def assert_pans_exactly(source, pixel_size, x, y, **options):
    first = render(source, **view(200, 150, pixel_size, x=x, y=y), **options)
    moved = view(200, 150, pixel_size, x=x + 37 * pixel_size, y=y - 21 * pixel_size)
    assert first[:-21, 37:].any()
    assert (render(source, threads=3, **moved, **options)[21:, :-37] == first[:-21, 37:]).all()


def zoomtest(folder, source, **options):
    """The report of a zoom, which must find no fault."""
    run("zoomtest", source, "-o", folder, device="cpu", instruments="pop,floors", **options)
    return json.loads((folder / "report.json").read_text())


def test_near_every_mark_is_drawn_in_place(cloud, tmp_path):
    path, points = cloud
    np.save(tmp_path / "near.npy", points[(np.abs(points - (50, 450)) < 1).all(axis=1)])
    where = {"mark_radius": "1.25px", **view(200, 200, 0.005, x=450, y=50)}
    picture = render(path, **where).astype(int)
    assert picture.any(axis=2).mean() > 0.01
    assert np.abs(picture - render(tmp_path / "near.npy", **where)).max() <= 1


def test_far_tone_follows_density_and_a_lone_mark_shows(cloud):
    picture = render(cloud[0], **WHITE, **view(250, 250, 4))[..., 0]
    sparse, middle, dense = (picture[5:20, left + 5 : left + 20].mean() for left in (0, 50, 100))
    assert middle - sparse == pytest.approx(dense - middle, rel=0.1) and middle - sparse > 10
    assert picture[225, 225] > 50 and not picture[100:200].any()
    assert render(cloud[0], **WHITE, **view(9, 9, 20, **LONE))[4, 4, 0] > 50
    assert render(cloud[0], **WHITE, **view(9, 9, 1e5, **LONE)).max() > 50


@pytest.mark.parametrize("pixel_size", [0.1, 0.16, 0.28])
def test_tone_is_that_of_every_mark_drawn(cloud, pixel_size):
    where = {**WHITE, **view(200, 200, pixel_size, x=450, y=50)}
    whole = render(cloud[0], "--mark-hand-off=off", **where).mean()
    assert render(cloud[0], **where).mean() == pytest.approx(whole, rel=0.04)
    assert render(cloud[0], "--mark-tone-lock=off", **where).mean() < 0.9 * whole


def test_far_colours_keep_their_proportions(genes):
    where = view(30, 30, 2, x=50, y=50)
    hues = [render(genes[0], mark_only=gene, **where).mean(axis=(0, 1)) for gene in "AB"]
    hues = [hue / hue.max() for hue in hues]  # every colour of the palette has a full component
    mixed = render(genes[0], **where).mean(axis=(0, 1))
    shares = np.linalg.lstsq(np.transpose(hues), mixed, None)[0]
    assert shares[1] / shares.sum() == pytest.approx(0.25, abs=0.01)
    assert render(genes[0], mark_only="rare", **where).max() > 200


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_row_order_threads_and_memory_change_nothing(genes, mode):
    where = {"mode": mode, "azimuth": 20, **view(150, 150, 0.8, x=50, y=50)}
    assert (
        render(genes[0], threads=1, **where) == render(genes[1], threads=3, memory="64M", **where)
    ).all()


def test_pan(cloud, genes, walks):
    assert_pans_exactly(cloud[0], 0.13, 401.3, 7.7)
    assert_pans_exactly(genes[0], 0.9, 51.3, 47.7, mode="mip")
    assert_pans_exactly(walks, 1.1, 51.3, 47.7)
    assert_pans_exactly(walks, 0.2, 51.3, 47.7, mark_width=0.5, supersample=2)


def test_pick_finds_a_mark_within_tone(cloud):
    path, points = cloud
    found = pick(path, pixel=(112, 12), **view(250, 250, 4))["marks"]
    assert len(found) == 16
    assert all(np.hypot(*(points[mark["row"]] - (48, 448))) < 2 for mark in found)


@pytest.mark.unsanitized
def test_zoom_through_the_hand_off_has_no_spike(cloud, tmp_path):
    report = zoomtest(tmp_path, cloud[0], zoom_to=0.02, **view(160, 120, 2, x=410, y=30))
    assert report["spikes"] == []


def test_bands_of_a_small_budget_do_not_show():
    where = view(3000, 120, 0.004)
    assert (render("demo:meadow", memory="48M", **where) == render("demo:meadow", **where)).all()


@pytest.mark.parametrize("pixels_per_metre", [22, 6, 1.5])
def test_meadow_pans_exactly(pixels_per_metre):
    assert_pans_exactly("demo:meadow", 1 / pixels_per_metre, 3.21, -7.65)


@pytest.mark.unsanitized
def test_meadow_zooms_steadily(tmp_path):
    options = {"size": (320, 180), "pixel_size": 1 / 30, "zoom_to": 1 / 0.3, "frames": 96}
    report = zoomtest(tmp_path, "demo:meadow", **options)
    assert report["spikes"] == []
    assert np.abs(report["tone"]).max() <= 0.25 and np.abs(report["tone"]).mean() <= 0.07
    summary = report["summary"]
    assert summary["struct"] <= 1.1 * summary["stroke_floor"] and summary["grain"] > 4


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("archive", "name", "pixel_size", "x", "y"),
    [
        ("xenium-transcripts", "transcripts.csv", 30, 3700, 2700),
        ("hemibrain-neurons-a", "754534424.swc", 150, 15150, 35260),
        ("cryoet-tomogram-points", "tomo_point.npy", 4, 270, 270),
    ],
)
def test_real_marks_pan_and_zoom(corpus, tmp_path, archive, name, pixel_size, x, y):
    path = corpus(archive) / name
    assert_pans_exactly(path, pixel_size, x, y)
    where = view(320, 180, pixel_size, x=x, y=y)
    assert zoomtest(tmp_path, path, zoom_to=pixel_size / 100, **where)["spikes"] == []
