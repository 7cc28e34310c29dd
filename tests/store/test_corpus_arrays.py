"""Real arrays from other writers decode to the hashes that zarr-python gave, or are refused."""

import hashlib
import json
import re

from support.arrays import read_array

LACKING = re.compile(r'the codec "(numcodecs\.)?(bz2|pcodec|zfpy|adler32|fletcher32)" is not supp')


def outcome(address, facts):
    """None if the array reads as it should."""
    region = facts.get("region")
    box = ",".join(f"{a}:{b}" for a, b in zip(region["start"], region["stop"])) if region else None
    if facts.get("skipped") == "metadata-only":
        box = ",".join(f"0:{min(length, 1)}" for length in facts["shape"])
    done = read_array(address, "", *(["-b", box] if box else []))
    message, wanted = done.stderr.decode(), (region or facts).get("sha256")
    if done.returncode == 1 and LACKING.search(message):
        return None
    if wanted:
        return None if hashlib.sha256(done.stdout).hexdigest() == wanted else message
    if facts["skipped"] == "metadata-only":
        return None if done.returncode == 0 else message
    return None if re.search(r'the data type ".+" is not supported', message) else message


def test_every_array_decodes_to_its_hash_or_is_refused_by_name(corpus_folder, corpus):
    archives = json.loads((corpus_folder / "expected.json").read_text())["archives"]
    outcomes = {}
    for archive, listed in archives.items():
        for key, facts in listed.get("arrays", {}).items():
            root = corpus(archive.removesuffix(".tar.gz")).parent
            outcomes[key] = outcome(root / key.replace("!", "/"), facts)
    assert len(outcomes) > 500
    assert {key: problem for key, problem in outcomes.items() if problem is not None} == {}
