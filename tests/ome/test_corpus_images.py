"""Every image of the corpus opens, and those with pixels give a picture."""

import json

import numpy as np
import pytest
from ome_stores import info, refusal

from support import render

ARCHIVES = [
    "bioformats2raw-mitotic-plate-v04",
    "bioformats2raw-series-and-plate-v04",
    "fractal-nuclei-v04",
    "hcs-384-plate-v04",
    "heart-tomography-v2",
    "idr0062-blastocyst-v01",
    "idr0062-blastocyst-v05-labels",
    "mobie-n5-blobs-v04",
    "mobie-n5-mri-v04",
    "ngff-zarr-and-v06-transforms",
    "ngio-celegans-time-labels-v04",
    "nifti-zarr-fmri-v04",
    "ome-zarr-py-2d-3d",
    "ome-zarr-py-4d-5d-pyramid",
    "ome-zarr-py-cat-noninteger-v04",
    "ome-zarr-py-v01-v02",
    "spatialdata-blobs-v04",
    "viv-fixtures",
    "webknossos-4d-sharded",
    "zipped-v01-v03-v05",
]
SOURCES = {"multiscales", "plate", "well", "bioformats2raw.layout"}


def sources(folder):
    """Every image, label image, plate, well, container and zip; or else the bare array."""
    found = list(folder.rglob("*.zip"))
    for path in [*folder.rglob(".zattrs"), *folder.rglob("zarr.json")]:
        document = json.loads(path.read_text())
        attributes = document.get("attributes", document)
        if SOURCES & set(attributes.get("ome", attributes)):
            found.append(path.parent)
    return sorted(found) or list(folder.glob("*.zarr"))


@pytest.mark.parametrize("archive", ARCHIVES)
def test_the_first_picture_of_every_image_shows_something(corpus, archive):
    found = sources(corpus(archive))
    assert found
    for source in found:
        # WEBKNOSSOS pads five planes to 4096, and the first series of this container is all zeros.
        picture = render(source, size=(96, 96), at={"z": 2} if "webknossos" in archive else None)
        blank = str(source).endswith(("/bf2raw.zarr", "/bf2raw.zarr/0"))
        assert (np.percentile(picture, 99.9) < 20) == blank, source


@pytest.mark.parametrize("archive", ["ngio-layouts-v04", "ngio-layouts-v05"])
def test_every_layout_opens_with_its_labels(corpus, archive):
    images = [source for source in sources(corpus(archive)) if "labels" not in source.parts[-2:]]
    assert len(images) == 9
    for image in images:
        report = info(image)
        assert all(axis["role"][0] == axis["name"] for axis in report["axes"])
        assert [labels.get("level_count") for labels in report["labels"]] == [2]


def test_the_validator_s_examples_open_or_name_their_fault(corpus):
    folder = corpus("ome-zarr-examples-valid-invalid")
    refused = {
        "invalid/image-01.zarr": 'no "multiscales"',
        "invalid/image-02.zarr": 'no "datasets"',
        "invalid/image-03.zarr": "0/.zarray: the array is missing",
        "invalid/image-04.zarr": "has 2 axes, but level 0 has 3",
    }
    for store in sorted(folder.glob("*/*.zarr")):
        name = str(store.relative_to(folder))
        if name in refused:
            assert refused[name] in refusal(store)
        else:
            assert info(store)["levels"]
