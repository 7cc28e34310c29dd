"""The real blastocyst, and the demo."""

import json

import numpy as np
import pytest
from specimens import EXACT_LABELS, MODES, OBLIQUE, assert_same

from support import pick, render, run, values

VOXEL = {"x": 0.3604, "y": 0.3604, "z": 0.5002}
DEMO = "demo:organoid"


@pytest.fixture(scope="module")
def blastocyst(corpus):
    return corpus("idr0062-blastocyst-v01") / "6001240.zarr"


@pytest.fixture(scope="module")
def nuclei(corpus):
    return corpus("idr0062-blastocyst-v05-labels") / "6001240_labels_v0.5.zarr/labels/0"


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_the_blastocyst_in_two_colours(blastocyst, mode):
    angles = OBLIQUE if mode == "mip" else {}
    drawn = render(blastocyst, mode=mode, voxel_size=VOXEL, size=(200, 160), **angles).astype(int)
    lamin, dna = drawn[..., 2], drawn[..., 0]
    assert (lamin > 80).mean() > 0.003 and (dna > 80).mean() > 0.003
    assert np.abs(lamin - dna).max() > 60 and not drawn[:, 0].any()


def test_the_blastocysts_labels_cover_its_nuclei(blastocyst, nuclei):
    view = {"voxel_size": VOXEL, "native": True, "at": "z=120"}
    covered = render(blastocyst, window=(65534, 65535), labels=nuclei, **view).any(axis=-1)
    dna = values(blastocyst, **view)[1]
    assert dna[covered].mean() > 4 * dna[~covered].mean()


@pytest.mark.unsanitized
def test_all_61_nuclei_are_drawn(nuclei):
    sides = [
        render(nuclei, mode="mip", size=(160, 160), azimuth=a, elevation=e, **EXACT_LABELS)
        for a in (0, 90, 180, 270)
        for e in (-40, 40)
    ]
    assert len(np.unique(np.reshape(sides, (-1, 3)), axis=0)) == 61 + 1


def test_the_demo_is_the_light_sheet_pyramid():
    assert json.loads(run("info", DEMO, json=True).stdout)
    for level, shape in enumerate([(389, 610), (194, 305), (96, 152), (47, 76), (23, 38)]):
        assert values(DEMO, native=True, level=level).shape == (2, *shape)


def test_the_demos_levels_line_up():
    """The centre of brightness of each channel, and the tone, agree on every level."""
    view = {"size": (610, 389), "pixel_size": 0.4, "mode": "mean"}
    rows, columns = np.indices((389, 610))
    moments = []
    for level in range(4):
        light = values(DEMO, level=level, **view) - 100
        mass = light.sum(axis=(1, 2))
        moments.append(
            [
                (light * rows).sum(axis=(1, 2)) / mass,
                (light * columns).sum(axis=(1, 2)) / mass,
                mass / 1e6,
            ]
        )
    np.testing.assert_allclose(np.array(moments)[1:, :2], [moments[0][:2]] * 3, atol=0.5)
    np.testing.assert_allclose(np.array(moments)[1:, 2], [moments[0][2]] * 3, rtol=0.15)


def test_the_demo_grows_and_its_labels_mark_its_nuclei():
    counts = []
    for t in (0, 300, 666):
        view = {"native": True, "level": 1, "at": {"t": t}}
        labels = render(DEMO, window=(65534, 65535), labels="labels", **EXACT_LABELS, **view)
        nuclei, marked = values(DEMO, **view)[0], labels.any(axis=-1)
        assert nuclei[marked].mean() > 8 * nuclei[~marked].mean()
        counts.append(len(np.unique(labels.reshape(-1, 3), axis=0)))
    assert 10 < counts[0] < counts[1] < counts[2]
    row, column = np.argwhere(marked)[0]
    assert pick(DEMO, labels="labels", pixel=(column, row), **view)["labels"]["labels"] != "0"


@pytest.mark.parametrize("mode", [MODES[0], MODES[-1]])
def test_the_demo_repeats(mode):
    view = {"mode": mode, "size": (80, 60), **OBLIQUE}
    assert_same(render(DEMO, threads=1, **view), render(DEMO, threads=5, **view))
