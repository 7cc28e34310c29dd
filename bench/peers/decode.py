"""Usage: decode STORE   Times tensorstore reading level 0 into memory, from the file cache."""

import json
import statistics
import sys
import time

from .common import Pyramid

array = Pyramid(sys.argv[1]).level(0)
times = []
for _ in range(6):
    start = time.perf_counter()
    array.read().result()
    times.append(time.perf_counter() - start)
print(json.dumps({"ms": statistics.median(times[1:]) * 1e3}))
