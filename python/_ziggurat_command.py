"""The wheel's `ziggurat` command. It stands outside the package so that it need not load numpy."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    program = os.path.join(os.path.dirname(__file__), "ziggurat", "ziggurat")
    os.execv(program, ["ziggurat", *sys.argv[1:]])
