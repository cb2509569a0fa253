"""Speed and memory, as ratios within one run. `docs/contributing/benchmarks.md` has the method.

`make bench` runs every subject, and `make bench ARGS="macro cold_start"` only those named. A subject is any module of
this folder with a function `figures()` that yields `timing.Figure`s, so adding one is adding a file. It should `check`
a result before it times the work. What the work prints is thrown away.
"""
