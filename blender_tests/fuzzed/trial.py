"""What must hold for a damaged input: it gives sound values, or a refusal that leaves nothing behind."""

import dataclasses
import math
import random
import warnings

import numpy as np

from blender_tests.truth.scenes import census
from sightline import api

from .parsers import PARSERS, furnish

_SEEDS_PER_JOB = 50  # a job in a scene takes about as long as that many parsings


def trial(parser, seed, folder):
    """Gives "read" or "refused", and raises for anything else."""
    case = PARSERS[parser](random.Random(seed), folder)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        if case.job and seed % _SEEDS_PER_JOB == 0:
            furnish(folder)
            return _outcome(case.job, lambda: (census(), _files(folder)))
        return _outcome(case.parse, lambda: _files(folder))


def _files(folder):
    return {path: path.is_file() and path.stat().st_size for path in folder.rglob("*")}


def _outcome(call, state):
    before = state()
    try:
        result = call()
    except api.SightlineError as error:
        _check_sound(str(error))
        assert state() == before, f"something was left behind after: {error}"
        return "refused"
    _check_sound(result)
    return "read"


def _check_sound(value):
    """Numbers are finite, but for how far a camera sees, and text can be shown."""
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, float):
        assert math.isfinite(value)
    elif isinstance(value, np.ndarray):
        assert np.isfinite(value).all()
    elif isinstance(value, list | tuple):
        for item in value:
            _check_sound(item)
    elif isinstance(value, dict):
        _check_sound(list(value.items()))
    elif dataclasses.is_dataclass(value):
        _check_sound([getattr(value, field.name) for field in dataclasses.fields(value) if field.name != "far"])
