"""Prints the totals of the test reports. The arguments name the make targets that failed."""

import sys
from pathlib import Path
from xml.etree import ElementTree

REPORTS = ("pytest.xml", "pytest-opencl.xml", "meson-logs/testlog.junit.xml")


def main(failed_targets: list[str]) -> int:
    passed = failed = 0
    for path in (Path(build, name) for build in ("build", "build-sanitize") for name in REPORTS):
        for case in ElementTree.parse(path).iter("testcase") if path.exists() else ():
            outcomes = {child.tag for child in case}
            failed += bool(outcomes & {"failure", "error"})
            passed += not outcomes & {"failure", "error", "skipped"}
    for target in failed_targets:
        print(f"make {target} failed")
    failed = max(failed, len(failed_targets))
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
