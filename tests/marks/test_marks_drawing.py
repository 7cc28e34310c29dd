"""Where, when and in which colours marks are drawn."""

import numpy as np
import pytest
from marks_support import lit, view, write_table

from support import fails, frames, pick, render, run, write_image, write_labels

WHITE = {"mark_color": "white"}


def dots(picture):
    """The columns in which row 2 is lit."""
    return sorted(i for i, j in lit(picture) if j == 2)


@pytest.mark.parametrize(("radius", "pixels"), [("2.5px", 2.5), (0.004, 4)])
def test_point_has_its_place_and_area_far_from_the_origin(tmp_path, radius, pixels):
    path = write_table(tmp_path / "m.csv", x=[1e7 + 0.00231], y=[-5e6 - 0.00164])
    where = view(21, 21, 0.001, x=1e7, y=-5e6)
    ink = render(path, mark_radius=radius, **WHITE, **where)[..., 0] / 255
    rows, columns = np.indices(ink.shape)
    assert np.average(columns, weights=ink) == pytest.approx(12.31, abs=0.03)
    assert np.average(rows, weights=ink) == pytest.approx(8.36, abs=0.03)
    assert ink.sum() == pytest.approx(np.pi * pixels**2, rel=0.025)


@pytest.mark.parametrize("nodes", [2, 3000])
def test_stroke_has_its_width_however_it_is_divided(tmp_path, nodes):
    along = np.linspace(-1e8, 1e8, 2) if nodes == 2 else np.linspace(-20, 320, nodes)
    path = write_table(tmp_path / "m.csv", x=along, y=10 + along / 8, track=[1] * nodes)
    ink = render(path, mark_width="1.5px", **WHITE, **view(300, 60))[..., 0] / 255
    assert ink.sum(axis=0) == pytest.approx(1.5 * np.hypot(1, 1 / 8), rel=0.12)
    middles = (ink * np.arange(60)[:, None]).sum(axis=0) / ink.sum(axis=0)
    assert middles == pytest.approx(10 + np.arange(300) / 8, abs=0.1)


def test_marks_cover_an_image_by_their_opacity(tmp_path):
    image = write_image(tmp_path / "i.zarr", np.full((9, 30), 100, "u1"))
    path = write_table(tmp_path / "m.csv", x=[4], y=[4])
    style = {"mark_color": "#ff0000", "mark_opacity": 0.5, "window": (0, 255)}
    picture = render(image, marks=path, **style, **view(30, 9))
    assert picture[4, 4] == pytest.approx([177.5, 50, 50], abs=1)
    assert (picture[:, 10:] == 100).all()


def test_colours_and_filters(tmp_path):
    columns = {"gene": ["A", '"B,1"', "A", "C"], "score": [0, 5, 10, ""], "cell_id": [7, 7, 9, 9]}
    path = write_table(tmp_path / "m.csv", x=[2, 6, 10, 14], y=[2] * 4, **columns)
    where = {"mark_radius": "1px", **view(17, 5)}
    whole = render(path, **where)
    assert len({tuple(color) for color in whole[2, 2::4]}) == 3
    only = render(path, mark_only='"B,1",c', **where)
    assert (only[2, [6, 14]] == whole[2, [6, 14]]).all() and not only[2, [2, 10]].any()
    assert (render(path, mark_hide="A", **where) == only).all()
    by_cell = render(path, mark_filter_by="cell_id", mark_only=9, **where)
    assert (by_cell[:, 8:] == whole[:, 8:]).all() and not by_cell[:, :8].any()
    ramp = render(path, mark_color_by="score", mark_range="0:20", **WHITE, **where)
    assert ramp[2, 2::4, 0] == pytest.approx([0, 64, 128, 128], abs=1)
    assert 'no mark is "D"' in fails(path, mark_only="D", status=2)
    assert '"score"' in fails(path, mark_color_by="scor", status=2)


def test_few_categories_out_of_many_get_the_clearest_colours(tmp_path):
    genes = [f"g{i}" for i in range(40)]
    path = write_table(tmp_path / "m.csv", x=np.arange(40) * 8, y=[2] * 40, gene=genes)
    whole, chosen = (
        render(path, mark_only=only, **view(320, 5))[2, ::8] for only in (None, "g31,g17")
    )
    assert (chosen[[31, 17]] == whole[:2]).all()


def test_legend_is_drawn_on_request(tmp_path):
    path = write_table(tmp_path / "m.csv", x=[0, 1], y=[0, 0], gene=["A", "B"])
    colors = render(path, **view(21, 1, 0.05))[0, [0, 20]]
    legend = render(path, mark_legend=True, **view(300, 200, x=5000))
    assert all((legend == color).all(axis=2).any() for color in colors)


def test_slice_shows_the_marks_of_its_plane(tmp_path):
    image = write_image(tmp_path / "i.zarr", np.zeros((9, 5, 20), "u1"), voxel=(2, 1, 1))
    path = write_table(tmp_path / "m.csv", x=[2, 6, 10, 14], y=[2] * 4, z=[7, 8.9, 9, 12])
    where = {"window": (0, 1), "mark_radius": "0.5px", **view(20, 5, z=8.6)}
    shown = lambda **more: set(dots(render(image, marks=path, **where, **more))) & {2, 6, 10, 14}  # noqa: E731
    assert shown() == {2, 6}
    assert shown(mark_depth=1) == {6, 10}
    assert shown(mark_depth="all") == shown(mode="mip") == {2, 6, 10, 14}
    assert shown(mode="mip", slab=4) == {2, 6, 10}
    assert shown(mode="mip", clip_box="x=4:", clip_plane=[0, 0, 1, 10]) == {6, 10}


def test_slice_cuts_a_ball(tmp_path):
    path = write_table(tmp_path / "m.csv", x=[15], y=[15], z=[0], radius=[10])
    ink = render(path, mark_depth=1e-3, **WHITE, **view(31, 31, z=8))[..., 0] / 255
    assert ink.sum() == pytest.approx(np.pi * 36, rel=0.02)


@pytest.mark.parametrize("times", [{"frame": [0, 1, 2, 3]}, {"time": [0, 30.5, 59, 90]}])
def test_points_follow_the_image_in_time(tmp_path, times):
    data = np.zeros((4, 5, 20), "u1")
    image = write_image(tmp_path / "i.zarr", data, axes="tyx", voxel=(30, 1, 1))
    path = write_table(tmp_path / "m.csv", x=[2, 6, 10, 14], y=[2] * 4, **times)
    where = {"window": (0, 1), "mark_radius": "1px", "at": {"t": 2}, **view(20, 5)}
    assert dots(render(image, marks=path, **where)) == [9, 10, 11]
    assert dots(render(image, marks=path, mark_tail=1, **where)) == [5, 6, 7, 9, 10, 11]


def test_track_alone_grows_as_it_plays(tmp_path):
    path = write_table(
        tmp_path / "m.csv", x=[22, 2, 12, 32], y=[2] * 4, t=[2, 0, 1, 3], track=[1] * 4
    )
    where = {"mark_radius": "1px", "mark_width": "1px", **view(40, 5)}
    assert dots(render(path, **where))[-1] == 32
    assert [dots(frame)[-1] for frame in frames(path, play="t", **where)] == [3, 13, 23, 33]
    assert dots(render(path, time=2.2, mark_tail=1, **where)) == list(range(12, 24))


def test_oblique_perspective_position(tmp_path):
    point, (a, e) = np.array([7.0, -4, 11]), np.radians([35, 20])
    path = write_table(tmp_path / "m.csv", **{name: [at] for name, at in zip("xyz", point)})
    where = view(101, 101, 0.5, x=0, y=0, z=0)
    ink = render(path, mode="mip", azimuth=35, elevation=20, fov=60, **WHITE, **where)[..., 0]
    right = [np.cos(a), 0, -np.sin(a)]
    down = [-np.sin(a) * np.sin(e), np.cos(e), -np.cos(a) * np.sin(e)]
    eye = 101 * 0.5 / 2 / np.tan(np.radians(30))
    shrink = eye / (eye + point @ np.cross(right, down)) / 0.5
    found = [np.average(axis, weights=ink) for axis in np.indices(ink.shape)]
    assert found == pytest.approx(50 + np.array([down, right]) @ point * shrink, abs=0.03)


def test_nearer_marks_hide_farther_ones_in_and_across_layers(tmp_path):
    both = write_table(tmp_path / "m.csv", x=[0, 0], y=[0, 0], z=[-9, 9], gene=["A", "B"])
    where = {"mode": "mip", **view(9, 9, x=0, y=0, z=0)}
    for azimuth, gene in ((0, "A"), (180, "B")):
        alone = render(both, mark_only=gene, azimuth=azimuth, **where)[4, 4]
        assert (render(both, azimuth=azimuth, **where)[4, 4] == alone).all()
        assert (
            pick(both, pixel=(4, 4), azimuth=azimuth, **where)["marks"][0]["fields"]["gene"] == gene
        )
        layers = [both, "--mark-only", "A", "--marks", both, "--mark-only", "B"]
        assert (render(*layers, azimuth=azimuth, **where)[4, 4] == alone).all()


@pytest.mark.parametrize("kind", ["iso", "composite", "labels"])
def test_surfaces_and_volumes_hide_what_is_behind_them(tmp_path, kind):
    wall = np.zeros((20, 9, 30), "u1")
    wall[8:12] = 200
    if kind == "labels":
        scene = [write_labels(tmp_path / "l.zarr", wall), "--mode", "mip"]
    else:
        scene = [write_image(tmp_path / "i.zarr", wall), "--mode", kind, "--window", "0:200"]
        scene += ["--threshold", 100, "--opacity", "50:0,150:1"]
    # The third and fourth overlap, on either side of the wall.
    path = write_table(tmp_path / "m.csv", x=[4, 13, 22, 24], y=[4] * 4, z=[2, 17, 2, 17])
    where = view(30, 9)
    bare, marked = render(*scene, **where), render(*scene, marks=path, mark_color="red", **where)
    assert marked[4, 4].tolist() == marked[4, 22].tolist() == [255, 0, 0]
    assert (marked[:, 9:18] == bare[:, 9:18]).all() and (marked[:, 26:] == bare[:, 26:]).all()
    if kind != "composite":
        assert np.abs(marked[:, 18:27].astype(int) - marked[:, :9]).max() <= 1
        assert [m["row"] for m in pick(*scene, marks=path, pixel=(23, 4), **where)["marks"]] == [2]


def test_saved_scene_keeps_every_option(tmp_path):
    path = write_table(tmp_path / "m.csv", a=[2, 9, 5], b=[3, 4, 8], v=[1, 2, 3], gene=list("ABC"))
    options = {"mark_columns": "x=a,y=b", "mark_radius": "2.5px", "mark_scale": 2, "mark_hide": "C"}
    options |= {"mark_color_by": "v", "mark_color": "magma", "mark_tail": "all", "mark_width": 0.5}
    picture = render(path, save_scene=tmp_path / "s.json", **options, **view(24, 24))
    assert picture[8, 18].any() and not picture[16, 10].any()
    assert (render(tmp_path / "s.json") == picture).all()


def test_table_without_rows_says_so(tmp_path):
    done = run("render", write_table(tmp_path / "m.csv", x=[], y=[]), "-o", tmp_path / "out.png")
    assert "no rows" in done.stderr
