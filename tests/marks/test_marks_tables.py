"""Reading marks: every spelling of a table gives one picture, or a message with the cause."""

import gzip
import json

import numpy as np
import pytest
from marks_support import view, write_table

from support import fails, pick, render, run, write_image

VIEW = view(40, 30)
ROWS = [(5.25, 7.5, "Actb"), (30, 12.125, "Gapdh"), (17.75, 22, "Actb")]


def table(template, header="x,y,gene\n"):
    return header + "".join(template.format(*row) for row in ROWS)


CLEAN = table("{},{},{}\n")
SPELLINGS = {
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": table('"{}"|"{}"|{}\n').replace(".", ",").replace("|", ","),
    "title and letter case": table("{},{},{}\n", "sep=,\nSpots, day 3\n,,\n\nX , Y,Gene\n"),
    "empty rows and comments": table("{},{},{}\n,,\n  \n# note\n"),
    "units": table("{},{},{}\n", "X (µm),Y (µm),gene\n[µm],[µm],\n"),
    "other columns": table('{2},"a,\n""b""",{1:e},{0:+},\n', "gene,note,y,x,\n"),
    "xenium": table(
        '281474976710656,"aaab-1",0,"{2}",{0},{1},9.5,40\n',
        '"transcript_id","cell_id","overlaps_nucleus","feature_name",'
        '"x_location","y_location","z_location","qv"\n',
    ),
    "merscope": table(
        "7,10,{0},{1},0.0,1611.8,110.2,0,{2},ENST1\n",
        ",barcode_id,global_x,global_y,global_z,x,y,fov,gene,transcript_id\n",
    ),
    "napari": table("0,{1},{0},{2}\n", "index,axis-0,axis-1,class\n"),
}


def saved(folder, text, name="marks.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    picture = render(saved(tmp_path_factory.mktemp("clean"), CLEAN), **VIEW)
    assert (picture[7, 5] == picture[22, 18]).all() and (picture[7, 5] != picture[12, 30]).any()
    return picture


@pytest.mark.parametrize("name", SPELLINGS)
def test_spelling_changes_nothing(tmp_path, clean, name):
    assert (render(saved(tmp_path, SPELLINGS[name]), **VIEW) == clean).all()


def test_gzip_and_chosen_columns(tmp_path, clean):
    path = saved(tmp_path, gzip.compress(table("{},{},{}\n", "E,N,kind\n").encode()), "M.CSV.GZ")
    assert (render(path, mark_columns="x=E,y=N,category=kind", **VIEW) == clean).all()
    bare = saved(tmp_path, table("{},{},{}\n", ""))
    assert (render(bare, mark_columns="x=1,y=2,category=3", **VIEW) == clean).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", 'no column is named x among "a", "b"'),
        ("x,X,y\n1,2,3\n", "could both be x"),
        ("x,y\nn/a,n/a\n", 'line 2: column "x" has "n/a"'),
        ('x,y,a\r\n1,2,"b\r\nc"\r\n\r\n3,,d\r\n', 'line 5: column "y"'),
        ("x,y\n1,2\nnan,3\n", "line 3"),
        ("x,y\n1,2e300\n", "limit"),
        ("x,y\n1,5,2,5\n", "line 2: the row has more values"),
        ("x,y,a\n1,2,b\n3,4", "line 3: the row has 2 of"),
        ('x,y,a\n1,2,"b\n3,4,c\n', "line 2: a quotation mark"),
        ("x\ty\n1,234\t5\n", 'line 2: "1,234" could be'),
        ("x;y\n1,5;2\n1.234;5\n", 'line 3: "1.234" could be'),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        ("x,y\n" + "1" * 2**21, "longer than the limit"),
        ("x,y" + ",a" * 5000, "limit of 4096"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_table_names_the_cause(tmp_path, text, cause):
    assert cause in fails(saved(tmp_path, text))


def test_decimal_mark_settles_a_doubt(tmp_path):
    path = saved(tmp_path, "x\ty\n1,234\t5\n")
    for mark, x in (("comma", 1.234), ("point", 1234)):
        found = pick(path, mark_decimal=mark, size=(9, 9), pixel=(4, 4))["marks"]
        assert found[0]["world"]["x"] == x


def test_many_blocks_keep_every_row_and_line(tmp_path):
    count = 120_000
    rows = [f'{i},{i % 7},"one\ntwo",{i if i < count - 1 else "late"}\n' for i in range(count)]
    path = saved(tmp_path, "x,y,note,cell\n" + "".join(rows))
    assert json.loads(run("info", path, json=True).stdout)["count"] == count
    where = view(1, 1, 0.01, x=100_000, y=100_000 % 7)
    (found,) = pick(path, pixel=(0, 0), threads=3, **where)["marks"]
    assert found["row"] == 100_000
    assert found["fields"] == {"x": 100_000, "y": 5, "note": "one\ntwo", "cell": "100000"}
    rows[110_000] = "oops" + rows[110_000]
    assert "line 220002:" in fails(saved(tmp_path, "x,y,note,cell\n" + "".join(rows)), threads=3)


def test_long_ids_and_foreign_bytes_survive_a_pick(tmp_path):
    path = saved(tmp_path, b"x,y,cell_id,well,note\n1,1,224295401131100634,007,5 \xb5m\n")
    fields = pick(path, pixel=(1, 1), **VIEW)["marks"][0]["fields"]
    assert (fields["cell_id"], fields["well"]) == ("224295401131100634", "007")
    assert fields["note"].startswith("5 ")


def test_trackmate_export(tmp_path):
    text = (
        "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME,RADIUS\n"
        "Label,Spot ID,Track ID,X,Y,Z,T,Frame,Radius\n"
        "Label,Spot ID,Track ID,X,Y,Z,T,Frame,R\n"
        ",,,(micron),(micron),(micron),(sec),,(micron)\n"
        "ID2,2,0,30,25,0,60,2,2\nID0,0,0,5,5,0,0,0,2\nID1,1,0,30,5,0,30,1,2\n"
        "ID3,3,0,38,5,0,60,2,2\nID4,4,,10,20,0,0,0,2\n"
    )
    picture = render(saved(tmp_path, text), **VIEW).any(axis=2)
    assert picture[5, 5:39].all() and picture[5:26, 30].all() and picture[20, 10]
    assert not picture[15, 17] and not picture[15, 34], "joined by row, or across a division"


def test_napari_counts_voxels_and_closes_polygons(tmp_path):
    image = write_image(tmp_path / "i.zarr", np.zeros((30, 40), "u1"), voxel=(0.5, 0.5))
    corners = enumerate([(5, 5), (5, 25), (20, 25), (20, 5)])
    text = "index,shape-type,vertex-index,axis-0,axis-1\n"
    text += "".join(f"0,rectangle,{i},{y},{x}\n" for i, (y, x) in corners)
    picture = render(image, marks=saved(tmp_path, text), window=(0, 1), native=True).any(axis=2)
    assert picture[5:21, [5, 25]].all() and picture[[5, 20], 5:26].all() and not picture[12, 15]


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<i2", "|u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy_is_zyx(tmp_path, dtype, order):
    np.save(tmp_path / "p.npy", np.array([[9, 7, 5], [3, 12, 30]], dtype, order=order))
    (found,) = pick(tmp_path / "p.npy", pixel=(30, 12), **VIEW)["marks"]
    assert (found["row"], found["world"]) == (1, {"x": 30, "y": 12, "z": 3})


@pytest.mark.parametrize(
    ("array", "cut", "cause"),
    [
        (np.zeros((4, 2, 3)), None, "(4, 2, 3)"),
        (np.zeros((4, 2), complex), None, "<c16"),
        (np.array([[1, 2], [3, np.nan]]), None, "row 1"),
        (np.zeros((4, 2)), -9, "3 of its 4 rows"),
    ],
)
def test_broken_npy(tmp_path, array, cut, cause):
    np.save(tmp_path / "p.npy", array)
    assert cause in fails(saved(tmp_path, (tmp_path / "p.npy").read_bytes()[:cut], "p.npy"))


def test_swc_has_branches_of_their_own_width(tmp_path):
    text = "# a cell\r\n30 3 35 15 0 1 20\r\n10 1 5 15 0 4 -1\r\n  20\t3 20 15 0 4 10 # fork\r\n"
    picture = render(saved(tmp_path, text, "cell.swc"), mark_color="white", **VIEW)[..., 0] / 255
    assert picture[:, 12].sum() == pytest.approx(8, abs=0.05)
    assert picture[:, 30].sum() == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 1 0 0 0 1 -1\n2 1 0 0 zero 1 1\n", "line 2"),
        ("1 1 0 0 0 1 -1\n2 1 0 0 0 1 7\n", "node 2 has the parent 7"),
        ("1 1 0 0 0 1 -1\n1 1 0 0 0 1 -1\n", "two nodes have the id 1"),
    ],
)
def test_broken_swc(tmp_path, text, cause):
    assert cause in fails(saved(tmp_path, text, "cell.swc"))


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        (("x [nm]", "y [nm]"), (6000, 4000), {}),
        ("xy", (0.006, 0.004), {"mark_unit": "mm"}),
        ("xy", (12, 8), {"mark_unit": "voxel"}),
        ("xy", (20, 16), {"mark_scale": 0.25, "mark_offset": {"x": 1}}),
        ("xy", (4, 5), {"mark_affine": [0, 1, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0]}),
    ],
)
def test_units_and_transforms(tmp_path, header, row, options):
    image = write_image(tmp_path / "i.zarr", np.zeros((30, 40), "u1"), voxel=(0.5, 0.5))
    path = write_table(tmp_path / "m.csv", **{name: [at] for name, at in zip(header, row)})
    (found,) = pick(image, marks=path, pixel=(6, 4), **options, **VIEW)["marks"]
    assert found["world"] == pytest.approx({"x": 6, "y": 4, "z": 0})
