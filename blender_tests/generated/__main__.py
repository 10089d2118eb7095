"""Runs a generator over many seeds, and counts the outcomes. It fails if any answer was silently wrong."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_SEEDS_PER_PROCESS = 50  # so that a crash of Blender costs only a few
_OUTCOME = "outcome:"


def run_here(generator, seeds):
    trial = importlib.import_module(f"blender_tests.generated.{generator}").trial
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            try:
                outcome = trial(seed, Path(folder))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                outcome = f"wrong {Path(place.filename).name}:{place.lineno} {error!r:.300}"
        print(_OUTCOME, seed, outcome, file=sys.stderr, flush=True)


def run_apart(generator, seeds):
    """Each seed's outcome."""
    outcomes = {}
    while left := [seed for seed in seeds if seed not in outcomes]:
        command = [sys.executable, "-m", __package__, generator, str(len(left)), "--first", str(left[0]), "--here"]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
        for line in done.stderr.splitlines():
            if line.startswith(_OUTCOME):
                _, seed, outcome = line.split(maxsplit=2)
                outcomes[int(seed)] = outcome
        if unfinished := [seed for seed in left if seed not in outcomes]:
            outcomes[unfinished[0]] = f"crashed with status {done.returncode}"
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", choices=["scenes", "labels", "edits", "invariance", "several", "plans", "maps"])
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--here", action="store_true", help="in this process, with Blender's output")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.here:
        run_here(options.generator, seeds)
        os._exit(0)  # the bpy wheel may hang on its way out

    counts = Counter()
    batches = [seeds[start : start + _SEEDS_PER_PROCESS] for start in range(0, len(seeds), _SEEDS_PER_PROCESS)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for outcomes in pool.map(lambda batch: run_apart(options.generator, batch), batches):
            for seed, outcome in outcomes.items():
                counts[outcome.split()[0]] += 1
                if outcome != "right":
                    print(f"seed {seed}: {outcome}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    sys.exit(bool(counts.keys() - {"right", "warned"}))


main()
