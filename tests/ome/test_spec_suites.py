"""The specification's own cases. They are metadata alone, so each is given the nodes it names."""

import json
import re

import numpy as np
import pytest
from ome_stores import axes, counting, group, multiscale

from support import run, write_array

VERSIONS = ["0.1", "0.3", "0.4", "0.5", "0.6rc0"]
DRAWABLE = {"multiscales", "plate", "well", "scene", "image-label", "bioformats2raw.layout"}


def attributes_of(document):
    attributes = document.get("attributes", document)
    return attributes.get("ome", attributes)


def cases(folder):
    """Each name, document, and whether it is valid."""
    for path in sorted(folder.glob("**/*.json")):
        name = str(path.relative_to(folder))
        if "schemas" in name or path.name.startswith(".") or "/transformations/" in name:
            continue
        try:
            document = json.loads(re.sub(r"\s//.*", "", path.read_text()))
        except json.JSONDecodeError:
            yield name, path.read_text(), False
            continue
        if path.stem.endswith("_suite"):
            for number, case in enumerate(document["tests"]):
                yield f"{name} {case.get('formerly', number)}", case["data"], case["valid"]
        elif DRAWABLE & set(attributes_of(document)) or "tests/" in name:
            yield name, document, "invalid/" not in name


def listed(owner, key):
    items = owner.get(key) if isinstance(owner, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def system_axes(entry):
    outputs = [
        t.get("output")
        for d in listed(entry, "datasets")
        for t in listed(d, "coordinateTransformations")
    ]
    own = [s for s in listed(entry, "coordinateSystems") if {"name": s.get("name")} in outputs]
    return (own or listed(entry, "coordinateSystems") or [entry])[0].get("axes") or "tczyx"


def furnish_scene(store, scene):
    systems = listed(scene, "coordinateSystems")
    for transform in listed(scene, "coordinateTransformations"):
        for end in (transform.get("input"), transform.get("output")):
            if isinstance(end, dict) and isinstance(end.get("path"), str):
                own = systems[0].get("axes", axes("yx")) if systems else axes("zyx")
                multiscale(
                    store / end["path"],
                    [(2,) * len(own)],
                    coordinateSystems=[{"name": end.get("name"), "axes": own}],
                )


def furnish(store, attributes):
    for entry in listed(attributes, "multiscales"):
        for dataset in listed(entry, "datasets"):
            write_array(store / str(dataset.get("path")), counting((1,) * len(system_axes(entry))))
    for well in listed(attributes.get("plate"), "wells"):
        multiscale(
            group(store / str(well.get("path")), well={"images": [{"path": "0"}]}) / "0", [(2, 2)]
        )
    for field in listed(attributes.get("well"), "images"):
        multiscale(store / str(field.get("path")), [(2, 2)])
    furnish_scene(store, attributes.get("scene"))
    if "bioformats2raw.layout" in attributes:
        multiscale(store / "0", [(2, 2)])
    if "image-label" in attributes and "multiscales" not in attributes:
        write_array(store / "0", np.ones((2, 2), "uint8"))
        attributes["multiscales"] = [{"datasets": [{"path": "0"}]}]


@pytest.mark.unsanitized  # it starts the program hundreds of times
@pytest.mark.parametrize("version", VERSIONS)
def test_valid_cases_open_and_invalid_ones_open_or_name_their_fault(corpus, tmp_path, version):
    outcomes = {}
    for number, (name, document, valid) in enumerate(cases(corpus("ngff-spec-suites") / version)):
        store = group(tmp_path / str(number))
        if isinstance(document, dict):
            furnish(store, attributes_of(document))
            document = json.dumps(document.get("attributes", document))
        (store / ".zattrs").write_text(document)
        done = run("info", store, status=None)
        message = done.stderr.partition(f"{store}")[2].strip()
        outcomes[name] = (valid, done.returncode, message)

    assert len(outcomes) > 15
    assert not {name: o for name, o in outcomes.items() if o[0] and o[1] != 0}
    for name, (_, status, message) in outcomes.items():
        assert status == 0 or (
            status == 1 and re.search(r'"|has no inverse|line \d|axes|axis', message)
        ), name
