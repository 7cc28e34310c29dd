"""Zips as different tools write them."""

import warnings
import zipfile

import pytest

from support.arrays import assert_reads, refusal
from support.server import Server


def pack(folder, path, method=zipfile.ZIP_STORED, name=lambda key: key, extras=()):
    with zipfile.ZipFile(path, "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about repeated names
        archive.comment = b'{"ome": {"version": "0.5"}}'
        for extra in extras:
            archive.writestr(extra, "stale")
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                archive.writestr(name(str(file.relative_to(folder))), file.read_bytes())
    return path


@pytest.mark.parametrize("layout", ["plain", "sharded"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_local_and_remote_zip64(tmp_path, site, data, monkeypatch, layout, method):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    assert b"PK\6\6" in pack(site / layout, tmp_path / "a.ozx", method).read_bytes()
    assert_reads(data, tmp_path / "a.ozx")
    with Server(tmp_path) as server:
        assert_reads(data, f"{server.url}/a.ozx")


@pytest.mark.parametrize(
    ("name", "extras"),
    [
        ("wrapper/image.zarr/{}".format, ["__MACOSX/._x", ".DS_Store", "wrapper/"]),
        ("./{}".format, []),
        (lambda key: "image/" + key.replace("/", "\\"), []),
        (str, ["zarr.json", "c/0/0"]),
    ],
)
def test_names_as_tools_write_them(tmp_path, site, data, name, extras):
    assert_reads(data, pack(site / "sharded", tmp_path / "a.zip", name=name, extras=extras))


def test_an_address_goes_on_inside(tmp_path, site, data):
    many = [f"site/padding/{number:0100}" for number in range(1500)]
    pack(site, tmp_path / "a.zip", name="site/{}".format, extras=many)
    with Server(tmp_path) as server:
        for root in (tmp_path, server.url):
            assert_reads(data, f"{root}/a.zip/sharded")
            assert_reads(data, f"{root}/a.zip/site/plain/")
            assert 'no folder "other"' in refusal(f"{root}/a.zip/other")
        assert {request.key for request in server.requests} == {"a.zip"}


def test_damage_is_named(tmp_path, site):
    path = pack(site / "plain", tmp_path / "a.zip")
    whole = path.read_bytes()
    at = whole.index((site / "plain/1.0").read_bytes())
    path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
    assert "1.0: its entry in the zip fails its checksum" in refusal(path)
    path.write_bytes(whole[:-100])
    assert "cut short" in refusal(path)
    assert "method 12 is not supported" in refusal(pack(site / "plain", path, zipfile.ZIP_BZIP2))
