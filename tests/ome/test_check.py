"""`check` and --placement, on pyramids whose levels sit where the test put them."""

import json

import numpy as np
import pytest
from ome_stores import counting, xyz

from support import Level, block_pyramid, run, values, write_image, write_labels
from support.arrays import edit_json
from support.stores import write_array

FACTORS = [(1, 2, 2), (2, 4, 2), (2, 8, 4)]
AWKWARD = [(1.5, 1.6, 1.5), (3, 3, 3.2)]


def texture(shape, blur=1.5, seed=0):
    """Blurred noise, with shot noise on top."""
    random = np.random.default_rng(seed)
    spectrum = np.fft.fftn(random.normal(size=shape))
    for frequency in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij", sparse=True):
        spectrum *= np.exp(-2 * (np.pi * blur * frequency) ** 2)
    field = np.fft.ifftn(spectrum).real
    return random.poisson(np.maximum(300 + 80 * field / field.std(), 0)).astype("uint16")


FILTERS = {
    "box": lambda d, s: np.clip(np.minimum(d + 0.5, s / 2) - np.maximum(d - 0.5, -s / 2), 0, None),
    "nearest": lambda d, s: 1.0 * ((d > -0.5) & (d <= 0.5)),
    "linear": lambda d, s: np.clip(1 - abs(d), 0, None),
    "gaussian": lambda d, s: np.exp(-0.5 * (d / max(0.5 * s, 0.7)) ** 2),
    "lanczos": lambda d, s: np.sinc(d / s) * np.sinc(d / s / 3) * (abs(d) < 3 * s),
}


def reduced(data, scale, shift, kind):
    result = data.astype("float32")
    for axis, (s, t) in enumerate(zip(scale, shift)):
        length = data.shape[axis]
        centres = np.clip(s * np.arange(int(length / s)) + t, 0, length - 1)
        weights = FILTERS[kind](np.arange(length) - centres[:, None], s).astype("float32")
        weights /= weights.sum(axis=1, keepdims=True)
        result = np.moveaxis(np.tensordot(weights, result, (1, axis)), 0, axis)
    return result.clip(0).round().astype(data.dtype)


def centred(scale):
    return (np.array(scale) - 1) / 2


def check(store, status):
    return json.loads(run("check", store, json=True, status=status).stdout)


def offsets(report):
    """As (z, y, x), like the arrays."""
    return np.array([xyz(level["offset"])[::-1] for level in report["levels"]], float)


def planted(path, data, scales, kind, seed):
    """The store, and what must be added to each level's translation."""
    errors = np.random.default_rng(seed).uniform(-3, 3, (len(scales), data.ndim))
    levels = [Level(data)] + [
        Level(reduced(data, s, centred(s), kind), s, tuple(centred(s) - error))
        for s, error in zip(scales, errors)
    ]
    return write_image(path, levels, voxel=(2.0, 0.6, 0.4)[-data.ndim :]), errors


@pytest.mark.parametrize(
    ("kind", "convention", "method", "origin"),
    [
        ("nearest", lambda s: np.array(s) // 2, "strided", ()),
        ("nearest", lambda s: np.zeros(3), "strided", ()),
        ("nearest", lambda s: np.array(s) // 2, "strided", (3.0, -1.2, 0.8)),
        ("box", centred, "averaged", ()),
    ],
)
def test_correct_pyramids_pass_and_are_named(tmp_path, kind, convention, method, origin):
    data = texture((32, 96, 128))
    levels = [Level(data)]
    levels += [
        Level(reduced(data, s, convention(s), kind), s, tuple(convention(s))) for s in FACTORS
    ]
    report = check(write_image(tmp_path, levels, voxel=(2.0, 0.6, 0.4), origin=origin), status=0)
    assert abs(offsets(report)).max() < 0.02
    assert (report["method"], report["placement"]) == (method, "metadata")


@pytest.mark.parametrize("kind", ["box", "linear", "gaussian", "lanczos"])
def test_planted_offsets_are_found_at_any_ratio(tmp_path, kind):
    store, errors = planted(tmp_path, texture((32, 64, 80)), [*AWKWARD, (3, 8, 4)], kind, seed=1)
    assert abs(offsets(check(store, status=1)) - errors).max() < 0.1


@pytest.mark.parametrize("kind", ["box", "gaussian"])
def test_planted_offsets_are_found_in_noisy_real_data(tmp_path, corpus, kind):
    store = corpus("ngio-celegans-time-labels-v04") / "tubhiswt4D_sub.zarr"
    data = values(store, native=True)[0].astype("uint8")
    store, errors = planted(tmp_path, data, [(1.5, 1.6), (2, 2), (4.03, 4.1), (8, 8)], kind, seed=2)
    assert abs(offsets(check(store, status=1))[:, 1:] - errors).max() < 0.1


def test_offsets_of_several_coarse_voxels_are_found_in_pure_noise(tmp_path):
    levels = block_pyramid(texture((200, 200), blur=0), [(2, 2), (4, 4)])
    levels[1].shift, levels[2].shift = (9.5, -6.5), (-12.5, 3.5)
    found = offsets(check(write_image(tmp_path, levels), status=1))
    assert abs(found - [[0, -9, 7], [0, 14, -2]]).max() < 0.02


@pytest.mark.parametrize(("error", "status"), [(0.1, 0), (0.2, 1)])
def test_a_fault_starts_between_a_tenth_and_a_fifth_of_a_voxel(tmp_path, error, status):
    levels = block_pyramid(texture((64, 64)), [(2, 2)])
    levels[1].shift = (0.5, 0.5 - error)
    assert offsets(check(write_image(tmp_path, levels), status))[0, 2] == pytest.approx(
        error, abs=0.01
    )


@pytest.mark.parametrize(("kind", "placement"), [("box", "averaged"), ("nearest", "strided")])
def test_the_printed_answer_and_placement_both_put_the_levels_right(tmp_path, kind, placement):
    data, scales = texture((64, 96)), [(2, 2), (4, 4)]
    true, wrong = (centred, np.zeros_like)[:: 1 if kind == "box" else -1]

    def store(name, convention):
        levels = [Level(reduced(data, s, true(s), kind), s, tuple(convention(s))) for s in scales]
        return write_image(
            tmp_path / name, [Level(data), *levels], voxel=(0.6, 0.4), origin=(3, -1)
        )

    good, bad = store("good", true), store("bad", wrong)
    before = {path: path.stat().st_mtime_ns for path in bad.rglob("*")}
    text = run("check", bad, status=1).stdout
    assert before == {path: path.stat().st_mtime_ns for path in bad.rglob("*")}
    assert f"The pyramid was {placement}." in text
    assert f"--placement {placement}" in text
    printed = "[3.9, -0.4]" if kind == "box" else "[3, -1]"
    assert f'2: "scale": [2.4, 1.6], "translation": {printed}' in text
    view = {"level": 2, "size": (48, 32)}
    assert not np.allclose(values(bad, **view), values(good, **view), equal_nan=True)
    for way in (placement, "measured"):
        assert np.array_equal(
            values(bad, placement=way, **view), values(good, **view), equal_nan=True
        )


def test_a_wrong_scale_is_found_too(tmp_path):
    levels = block_pyramid(texture((135, 139)), [(4, 4)])
    levels[1].scale = (135 / 33, 139 / 34)
    level = check(write_image(tmp_path, levels), status=1)["levels"][0]
    assert (level["rescaled"], level["scale"], level["translation"]) == (True, [4, 4], [1.5, 1.5])


@pytest.mark.parametrize("data", [np.full((64, 64), 9, "uint8"), counting((64, 64), "float32")])
def test_flat_data_and_ramps_have_too_little_texture(tmp_path, data):
    levels = block_pyramid(data, [(2, 2)])
    levels[1].shift = (0, 0)
    store = write_image(tmp_path, levels)
    assert np.isnan(offsets(check(store, status=0))).all()
    assert "too little texture" in run("check", store).stdout


def test_stripes_are_measured_across_but_not_along(tmp_path):
    levels = block_pyramid(np.tile(texture((128,)), (64, 1)), [(2, 2)])
    levels[1].shift = (0, 0)
    store = write_image(tmp_path, levels)
    assert check(store, status=1)["levels"][0]["offset"] == pytest.approx(
        {"x": 0.5, "y": None, "z": 0}, abs=0.02
    )
    assert "too little texture along y" in run("check", store, status=1).stdout


def test_another_channel_is_tried_when_the_first_is_blank(tmp_path):
    levels = block_pyramid(np.stack([np.zeros((64, 64), "uint16"), texture((64, 64))]), [(2, 2)])
    assert check(write_image(tmp_path, levels, axes="cyx"), status=0)["method"] == "averaged"


@pytest.mark.parametrize("coarse", [np.zeros((64, 64), "uint16"), texture((64, 64), seed=5)])
def test_a_level_that_is_empty_or_stale_is_a_fault(tmp_path, coarse):
    store = write_image(tmp_path, [Level(texture((128, 128), blur=3)), Level(coarse, (2, 2))])
    assert check(store, status=1)["levels"][0]["verdict"] == "unrelated"


def test_labels_are_checked_by_where_their_ids_change(tmp_path):
    ids = np.kron(counting((13, 13), "uint64", 2**20), np.ones((5, 5), "uint64"))[:64, :64]
    store = write_labels(tmp_path, [Level(ids), Level(ids[1::2, 1::2], (2, 2))])
    assert offsets(check(store, status=1)).tolist() == [[0, 1, 1]]


@pytest.mark.unsanitized
def test_the_sample_is_bounded_and_finds_a_small_specimen(tmp_path):
    """Level 0 has 2^32 voxels, and data in one corner."""
    levels = block_pyramid(texture((1024, 1024), blur=8), [(2**k, 2**k) for k in range(1, 7)])
    store = write_image(
        tmp_path / "a", [Level(level.data[:1, :1], level.scale) for level in levels]
    )
    for k, level in enumerate(levels):
        write_array(store / str(k), level.data, (16 << (6 - k) // 2,) * 2)
        edit_json(store / str(k) / ".zarray", shape=[2**16 >> k] * 2)
    report = json.loads(
        run("check", store, json=True, stats=tmp_path / "stats.json", status=1).stdout
    )
    assert abs(offsets(report)[:, 1:] - [level.shift for level in levels[1:]]).max() < 0.1
    counted = json.loads((tmp_path / "stats.json").read_text())
    assert counted["chunks_read"] + counted["chunks_absent"] < 20000


def test_one_level_has_nothing_to_check(tmp_path):
    assert check(write_image(tmp_path, counting((4, 4))), status=0)["levels"] == []
