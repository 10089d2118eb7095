"""Feeds one parser damaged input for some minutes of processor time, under a memory cap. For Linux."""

import argparse
import itertools
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from sightline.cli.console import hushed

from .parsers import PARSERS
from .trial import trial

_SPARE_BYTES = 2_000_000_000
_HANG_SECONDS = 10


class Hang(BaseException):
    """Not an Exception, which a parser might take for damage."""


def _hang(*_):
    raise Hang


def outcome_of(parser, seed):
    with tempfile.TemporaryDirectory() as folder, hushed():
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
        try:
            return trial(parser, seed, Path(folder))
        except (Exception, Hang) as error:
            places = traceback.extract_tb(error.__traceback__)
            place = next((each for each in reversed(places) if "sightline" in Path(each.filename).parts), places[-1])
            return f"wrong {Path(place.filename).name}:{place.lineno} {type(error).__name__} {error!a:.200}"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parser", choices=PARSERS)
    arguments.add_argument("minutes", type=float, help="0 runs the first seed alone")
    arguments.add_argument("--first", type=int, default=0, help="the first seed")
    options = arguments.parse_args()
    signal.signal(signal.SIGVTALRM, _hang)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + _SPARE_BYTES,) * 2)

    counts = Counter()
    faults = set()
    deadline = time.process_time() + 60 * options.minutes
    for seed in itertools.count(options.first):
        outcome = outcome_of(options.parser, seed)
        kind, *fault = outcome.split()[:3]
        counts[kind] += 1
        if fault and tuple(fault) not in faults:  # each fault once
            faults.add(tuple(fault))
            print(f"{options.parser}, seed {seed}: {outcome}", flush=True)
        if time.process_time() > deadline:
            break
    print(f"{options.parser}:", ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common()))
    sys.stdout.flush()
    os._exit(bool(faults))  # the bpy wheel may hang on its way out


main()
