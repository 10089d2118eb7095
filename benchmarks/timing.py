import os
import statistics
import time

# Figures get through while what Blender prints is hushed.
_REPORT = os.fdopen(os.dup(1), "w", encoding="utf-8")


def seconds(action, repeats=1, before=None):
    """The median time of `action`; `before` runs ahead of each repeat, off the clock."""
    taken = []
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        action()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def show(name, figure):
    print(f"  {name:<51} {figure}", file=_REPORT, flush=True)


def compare(name, ours, theirs, peer):
    show(name, f"{1000 * ours:,.2f} ms; {peer} {1000 * theirs:,.2f} ms; ratio {ours / theirs:.3g}")
