"""What `cublas-lazy enable` adds to Python, in an environment that has the wheel. It ends disabled.

usage: python_start.py [CODE...]
"""

import statistics
import subprocess
import sys
import time

TURNS = 15
STARTS = 5


def milliseconds_for(code):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True)
    return (time.perf_counter() - start) * 1e3


for code in sys.argv[1:] or ["pass"]:
    times = {"enable": [], "disable": []}
    for action in list(times) * TURNS:
        command = [sys.executable, "-m", "cublas_lazy", action]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times[action] += [milliseconds_for(code) for _ in range(STARTS)]
    enabled, alone = map(statistics.median, times.values())
    print(f"python -c {code!r}: {alone:.2f} ms alone, {enabled - alone:+.2f} ms when enabled")
