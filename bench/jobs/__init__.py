"""One file for each area. Its function `jobs()` yields `bench.measure.Job` objects."""
