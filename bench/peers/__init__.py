"""Scripts for the other programs. Each runs in its own environment."""
