"""Metadata that is odd, broken or past a limit; consolidated metadata; paths."""

import json
import shutil

import numpy as np
import pytest

from support import write_array
from support.arrays import assert_reads, edit_json, noise, read_array, refusal
from support.server import Server
from support.stores import write_json


def grid(*shape):
    return {"name": "regular", "configuration": {"chunk_shape": shape}}


def sharded(shape, codecs=("bytes",), index=("bytes",)):
    settings = {"chunk_shape": shape, "codecs": codecs, "index_codecs": index}
    return [{"name": "sharding_indexed", "configuration": settings}]


def nested(depth):
    return sharded([4, 4], nested(depth - 1)) if depth else ["bytes"]


V3 = {
    "zarr_format": 3,
    "node_type": "array",
    "shape": [4, 4],
    "data_type": "uint8",
    "chunk_grid": grid(4, 4),
    "chunk_key_encoding": "default",
    "fill_value": 5,
    "codecs": ["bytes"],
}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"shape": [4] * 9}, "9 axes, past the limit of 8"),
        ({"shape": [4, -1]}, "shape must hold whole numbers"),
        ({"shape": [4, 2**64 - 1]}, "shape must hold whole numbers"),
        ({"shape": [4, 2**60]}, "past the limit of 2^48"),
        ({"chunk_grid": grid(4)}, "one number for each of 2 axes"),
        ({"chunk_grid": grid(4, 0)}, "at least 1"),
        ({"chunk_grid": grid(2**32, 2**32)}, "larger than the limit of 2047 MiB"),
        ({"chunk_grid": grid(2**32, 2**32), "codecs": sharded([1, 1])}, "limit of 256 MiB"),
        ({"chunk_grid": {"name": "rectilinear"}}, '"rectilinear" is not supported'),
        ({"data_type": "complex64"}, '"complex64" is not supported'),
        ({"fill_value": 256}, "fill_value is not a value of the type uint8"),
        ({"fill_value": "NaN"}, "fill_value"),
        ({"codecs": ["bytes", "jpeg2k"]}, '"jpeg2k" is not supported'),
        ({"codecs": ["bytes", "\x1b[2J"]}, r'"\x1b[2J" is not supported'),
        ({"codecs": ["zstd", "bytes"]}, "after the array became bytes"),
        ({"codecs": ["bytes"] + ["crc32c"] * 17}, "limit of 16"),
        ({"codecs": [{"name": "transpose", "configuration": {"order": [1, 1]}}]}, "each axis once"),
        ({"codecs": sharded([3, 4])}, "chunks of 3 do not divide shards of 4"),
        ({"codecs": sharded([4, 4], index=["bytes", "zstd"])}, "must not compress"),
        ({"codecs": nested(9)}, "limit of 8"),
        ({"chunk_key_encoding": {"name": "v2", "configuration": {"separator": "/../"}}}, "separ"),
        ({"storage_transformers": [{"name": "x"}]}, 'transformer "x" is not supported'),
        ({"novelty": {"must_understand": True}}, 'field "novelty" is not supported'),
        ({"zarr_format": 4}, "zarr_format is 4"),
        ({"node_type": "tree"}, "node_type"),
    ],
)
def test_refusals_name_the_document_and_the_cause(tmp_path, changes, cause):
    write_json(tmp_path / "zarr.json", V3 | changes)
    message = refusal(tmp_path)
    assert "zarr.json: " in message
    assert cause in message


def test_what_may_be_ignored_is(tmp_path):
    text = json.dumps(V3 | {"novelty": {"must_understand": False}, "shape": [4.0, 4]}, indent=1)
    (tmp_path / "zarr.json").write_text(text + "\n\n", "utf-8-sig", newline="\r\n")
    assert_reads(np.full((4, 4), 5, "u1"), tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: '{\n"a": 1,\n"b" 2}', "line 3: not valid JSON"),
        (lambda: '{"shape": [1, 2', "not valid JSON"),
        (lambda: "", "not valid JSON"),
        (lambda: "{} {}", "not valid JSON"),
        (lambda: "[]", "must hold a JSON object"),
        (lambda: "[" * 10**5, "deeper than the limit of 64"),
        (lambda: "[" + "0," * 2100000 + "0]", "more than the limit of 2000000 values"),
    ],
)
def test_broken_json(tmp_path, text, cause):
    (tmp_path / "zarr.json").write_text(text())
    assert cause in refusal(tmp_path)


def test_a_huge_document_is_refused_unread(tmp_path):
    with (tmp_path / "zarr.json").open("wb") as file:
        file.truncate(2**36)
    assert "past the limit of 67108864" in refusal(tmp_path)


def test_a_path_cannot_leave_its_store(tmp_path):
    data = noise((4, 4))
    write_array(tmp_path / "secret", data)
    write_array(tmp_path / "store/inner", data)
    write_json(tmp_path / "store/.zgroup", {"zarr_format": 2})
    for path in ("../secret", "inner/../../secret", "..\\secret", "/../secret"):
        assert "leaves the store" in refusal(tmp_path / "store", path)
    assert "is missing" in refusal(tmp_path / "store", str(tmp_path / "secret"))
    assert "limit of 1023" in refusal(tmp_path / "store", "a/" * 600)
    for path in ("./inner/", "/inner", "other/../inner"):
        assert_reads(data, tmp_path / "store", path)


def test_consolidated_metadata_stands_in_but_never_overrules(tmp_path):
    data = noise((4, 4))
    own = write_array(tmp_path / "a", data) / ".zarray"
    copies = {".zgroup": {"zarr_format": 2}, "a/.zarray": json.loads(own.read_text())}
    write_json(tmp_path / ".zmetadata", {"metadata": copies})
    edit_json(own, shape=[3, 4])
    assert_reads(data[:3], tmp_path, "a")
    own.unlink()
    assert_reads(data, tmp_path, "a")
    shutil.rmtree(tmp_path / "a")
    assert "a/.zarray: the array is missing" in refusal(tmp_path, "a")


def test_inline_consolidated_metadata(tmp_path):
    inline = {"kind": "inline", "must_understand": False, "metadata": {"a/b": V3}}
    group = {"zarr_format": 3, "node_type": "group", "consolidated_metadata": inline}
    write_json(tmp_path / "zarr.json", group)
    (tmp_path / "a/b").mkdir(parents=True)
    assert_reads(np.full((4, 4), 5, "u1"), tmp_path, "a/b")


def test_addresses(tmp_path):
    data = noise((4, 4))
    folder = write_array(tmp_path / "a b%", data)
    for address in (folder, f"{folder}/", folder.as_uri()):
        assert_reads(data, address)
    assert "no such file or folder" in refusal(tmp_path / "nothing")
    assert "no Zarr here" in refusal(tmp_path)
    assert "not a zip" in refusal(folder / "0.0")
    assert "gs:// addresses are not supported" in refusal("gs://bucket/a")


def test_children_come_from_a_listing_or_else_from_consolidated_metadata(tmp_path):
    for name in ("10", "2"):
        write_array(tmp_path / "store/images" / name, noise((2, 2)))
    keys = [
        ".zgroup",
        "images/.zgroup",
        "images/2/.zarray",
        "images/2/.zattrs",
        "images2/a/.zgroup",
    ]
    write_json(tmp_path / "store/zmetadata", {"metadata": {key: {} for key in keys}})
    archive = shutil.make_archive(tmp_path / "store", "zip", tmp_path / "store")
    for address in (tmp_path / "store", archive):
        assert read_array(address, "images", "-l").stdout.split() == [b"2", b"10"]
    with Server(tmp_path) as server:
        assert read_array(f"{server.url}/store", "images", "-l").stdout.split() == [b"2"]
