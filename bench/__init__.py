"""Times Ziggurat and its peers in turn. `python -m bench --help` says how."""
