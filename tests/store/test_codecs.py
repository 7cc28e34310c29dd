"""What zarr-python writes comes back bit for bit, and what is damaged is named."""

import gzip
import json
import os
import struct

import numpy as np
import pytest

from support import write_array
from support.arrays import assert_reads, edit_json, noise, read_array, refusal, write_zarr

numcodecs = pytest.importorskip("numcodecs")

BYTES = {"name": "bytes", "configuration": {"endian": "little"}}
BIG = {"name": "bytes", "configuration": {"endian": "big"}}
CRC = {"name": "crc32c"}
ZSTD = {"name": "zstd", "configuration": {"level": 1, "checksum": True}}
GZIP = {"name": "gzip", "configuration": {"level": 1}}
TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def transposed(*order):
    return {"name": "transpose", "configuration": {"order": order}}


def shards(shape, *codecs, index=(BYTES, CRC), at="end"):
    settings = {"chunk_shape": shape, "codecs": codecs, "index_codecs": index, "index_location": at}
    return {"name": "sharding_indexed", "configuration": json.loads(json.dumps(settings))}


@pytest.mark.parametrize("code", TYPES)
def test_types_in_both_byte_orders_with_their_fill(tmp_path, code):
    fill = np.finfo(code).max if code[0] == "f" else np.iinfo(code).max - 1
    for name, order in (("little", "<"), ("big", ">")):
        data = noise((9, 11), order + code)
        data[:4, :4] = fill
        write_zarr(tmp_path / name, data, chunks=(4, 4), zarr_format=2, fill_value=fill, order="F")
        assert assert_reads(data, tmp_path / name)["absent"] == 1


@pytest.mark.parametrize(
    ("dtype", "fill", "value"),
    [
        ("f4", "NaN", np.nan),
        ("f2", "-Infinity", -np.inf),
        ("f2", 6e-8, 6e-8),
        ("f2", 0.1, 0.1),
        ("f4", "0x3fc00000", 1.5),
        ("f8", float("inf"), np.inf),
        ("i8", -(2**63), -(2**63)),
        ("u2", "7", 7),
        ("u2", 7.0, 7),
        ("u1", True, 1),
        ("u2", None, 0),
    ],
)
def test_fill_values(tmp_path, dtype, fill, value):
    write_array(tmp_path, np.zeros((0, 0), dtype), shape=(2, 3))
    edit_json(tmp_path / ".zarray", fill_value=fill)
    assert_reads(np.full((2, 3), value, dtype), tmp_path)


@pytest.mark.parametrize("name", ["blosclz", "lz4", "lz4hc", "zlib", "zstd"])
def test_blosc_frames_of_every_form(tmp_path, name):
    for dtype in ("u1", "u2", "u4", "f8"):
        forms = [(s, block, level) for s in (0, 1, 2) for block in (0, 1000) for level in (0, 1, 5)]
        data = noise((len(forms), 70001), dtype)
        data[::2, 20000:] = 3
        folder = write_array(tmp_path / dtype, data[:0], (1, 70001), shape=data.shape)
        edit_json(folder / ".zarray", compressor={"id": "blosc"})
        for row, (shuffle, block, level) in enumerate(forms):
            codec = numcodecs.Blosc(name, level, shuffle, block)
            (folder / f"{row}.0").write_bytes(codec.encode(data[row]))
        assert_reads(data, folder)


@pytest.mark.parametrize(
    ("dtype", "filters", "compressor"),
    [
        ("<u2", [], numcodecs.LZ4()),
        ("<u2", [], numcodecs.Zlib()),
        ("<u1", [numcodecs.Delta("u1")], numcodecs.GZip()),
        (">u2", [numcodecs.Delta(">u2")], numcodecs.Zstd()),
        ("<i8", [numcodecs.Delta("<i8", "i1")], None),
        ("<f4", [numcodecs.Delta("<f4")], numcodecs.Blosc()),
        ("<u4", [numcodecs.Shuffle(4), numcodecs.Zlib()], numcodecs.CRC32C()),
        ("<f8", [numcodecs.FixedScaleOffset(-3, 4, "<f8", ">u2")], None),
        ("<f8", [numcodecs.AsType("<f4", "<f8")], numcodecs.Zstd()),
    ],
)
def test_version_2_filters_and_compressors(tmp_path, dtype, filters, compressor):
    data = noise((20, 30), dtype)
    options = {"filters": filters, "compressors": compressor, "zarr_format": 2}
    assert_reads(data, write_zarr(tmp_path, data, chunks=(8, 16), **options))


LAYOUTS = {
    "transposed twice": ([transposed(2, 0, 1), transposed(0, 2, 1)], BIG, [GZIP, CRC]),
    "checked, then compressed": ([], BYTES, [CRC, ZSTD]),
    "index first": ([], shards((2, 4, 3), BYTES, CRC, index=[BIG], at="start"), []),
    "transposed inside": ([], shards((4, 4, 4), transposed(1, 2, 0), BYTES, ZSTD), []),
    "transposed outside": ([transposed(1, 2, 0)], shards((4, 4, 2), BYTES), []),
    "nested": ([], shards((4, 4, 6), shards((2, 2, 3), BYTES, ZSTD, at="start")), []),
    "nested twice": ([], shards((4, 8, 6), shards((2, 4, 6), shards((1, 2, 3), BYTES))), []),
    "compressed whole": ([], shards((2, 4, 6), shards((2, 2, 3), BYTES, GZIP)), [ZSTD]),
    "inner shard checked": ([], shards((2, 4, 6), shards((2, 2, 3), BYTES), CRC), []),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_version_3_layouts(tmp_path, layout):
    filters, serializer, compressors = LAYOUTS[layout]
    data = noise((5, 9, 13))
    data[:2, :4, :6] = data[4:, 8:] = 7
    options = {"filters": filters, "serializer": serializer, "compressors": compressors}
    assert_reads(data, write_zarr(tmp_path, data, chunks=(4, 8, 12), fill_value=7, **options))


@pytest.mark.parametrize("name", ["default", "v2"])
@pytest.mark.parametrize("separator", [".", "/"])
@pytest.mark.parametrize("shape", [(), (3, 4)])
def test_key_encodings(tmp_path, name, separator, shape):
    data, keys = noise(shape), {"name": name, "separator": separator}
    assert_reads(
        data, write_zarr(tmp_path, data, chunks=(2,) * len(shape), chunk_key_encoding=keys)
    )


def test_an_undeclared_separator_is_found(tmp_path, data):
    keys = {"name": "v2", "separator": "/"}
    write_zarr(tmp_path, data, chunks=(32, 64), zarr_format=2, chunk_key_encoding=keys)
    edit_json(tmp_path / ".zarray", dimension_separator=None)
    counted = assert_reads(data, tmp_path)
    assert (counted["read"], counted["absent"]) == (5, 1)


def test_gzip_members_join(tmp_path):
    data = noise((1, 64))
    edit_json(write_array(tmp_path, data, (1, 64)) / ".zarray", compressor={"id": "gzip"})
    (tmp_path / "0.0").write_bytes(
        b"".join(gzip.compress(bytes(p)) for p in np.split(data[0], [9]))
    )
    assert_reads(data, tmp_path)


@pytest.mark.parametrize("name", ["blosc", "zstd", "gzip", "zlib", "lz4", None])
def test_a_damaged_chunk_is_an_error_with_its_key(tmp_path, name):
    codec = numcodecs.get_codec({"id": name}) if name else None
    data = noise((64, 128))
    write_zarr(tmp_path, data, chunks=(64, 64), zarr_format=2, compressors=codec)
    whole = (tmp_path / "0.1").read_bytes()
    resized = [codec.encode(other) if codec else other.tobytes() for other in (data, data[:3])]
    for damaged in (b"", whole[:3], whole[:-9], b"<html>" * 99, *resized):
        (tmp_path / "0.1").write_bytes(damaged)
        assert f"{tmp_path}: 0.1: " in refusal(tmp_path)


def test_what_only_looks_absent_is_an_error(tmp_path):
    chunk = write_array(tmp_path, noise((4, 4))) / "0.0"
    chunk.unlink()
    chunk.symlink_to("elsewhere")
    assert "0.0: a link to a file that is missing" in refusal(tmp_path)
    chunk.unlink()
    os.mkfifo(chunk)
    assert "0.0: not a regular file" in refusal(tmp_path)


def test_checksums_are_checked(tmp_path):
    write_zarr(
        tmp_path,
        noise((8, 8)),
        chunks=(8, 8),
        serializer=shards((4, 4), BYTES, CRC),
        compressors=None,
    )
    shard = tmp_path / "c/0/0"
    whole = shard.read_bytes()
    for at, where in ((5, "c/0/0: crc32c"), (len(whole) - 9, "c/0/0: the shard's index: crc32c")):
        shard.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert f"{where}: the checksum does not match" in refusal(tmp_path)


@pytest.mark.parametrize(
    "entry", [(10**6, 32), (0, 2**40), (2**64 - 1, 32), (2**64 - 16, 32), (0, 2**64 - 1), (0, 0)]
)
def test_index_entries_are_bounded(tmp_path, entry):
    serializer = shards((4, 4), BYTES, index=[BYTES])
    write_zarr(tmp_path, noise((8, 8)), chunks=(8, 8), serializer=serializer, compressors=None)
    shard = tmp_path / "c/0/0"
    shard.write_bytes(shard.read_bytes()[:-16] + struct.pack("<QQ", *entry))
    assert "c/0/0: " in refusal(tmp_path)


def test_a_shard_past_4_gib(tmp_path):
    data, serializer = noise((4, 4)), shards((4, 4), BYTES, index=[BYTES])
    write_zarr(tmp_path, data, chunks=(4, 4), serializer=serializer, compressors=None)
    with (tmp_path / "c/0/0").open("wb") as shard:
        shard.seek(2**32 + 1)
        shard.write(data.tobytes() + struct.pack("<QQ", 2**32 + 1, 32))
    assert assert_reads(data, tmp_path)["bytes"] < 2000


def test_one_chunk_fits_any_budget(site, data):
    for name in ("plain", "sharded", "deflated.zip"):
        assert_reads(data, site / name, "", "-m", 0, "-t", 4)
    assert read_array(site / "plain", "", "-b", "0:0,0:0").returncode == 0
