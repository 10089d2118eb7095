"""Sequences of a user's edits to a photo match and to markers. After each, all that Sightline shows must be true.

`edit_steps` has the edits, and `edit_checks` what must hold. To see one sequence:

python -m blender_tests.generated.edits SEED
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

import sightline

from .edit_checks import check_scene
from .edit_steps import EDITS, Session, start
from .shots import random_shot

STEPS = 10


def trial(seed, folder):
    """Gives "right", or "warned" if a warning stood in for a right answer. A wrong one raises AssertionError."""
    rng = np.random.default_rng([seed, 2])
    steps = [(EDITS[rng.integers(len(EDITS))], int(rng.integers(2**32))) for _ in range(STEPS)]
    return run(seed, steps, folder)


def run(seed, steps, folder):
    """`steps` are edits, each with the seed for its own choices, so that a sequence can be shortened."""
    rng = np.random.default_rng(seed)
    session = Session(random_shot(rng), Path(tempfile.mkdtemp(dir=folder)))
    session.say(f"Seed {seed}: {session.shot}")
    return play(session, [(start, seed), *steps], check_scene)


def play(session, steps, check):
    bpy.ops.wm.read_homefile(use_empty=True)
    sightline.register()
    warnings = []
    try:
        for edit, step_seed in steps:
            warnings += _take_step(session, edit, check, np.random.default_rng(step_seed))
    except Exception as error:
        story = "\n".join(session.story)
        raise AssertionError(f"{type(error).__name__}: {error}\n{story}") from error
    finally:
        sightline.unregister()
    print(*session.story, *dict.fromkeys(warnings), sep="\n")
    return "warned" if warnings else "right"


def _take_step(session, edit, check, rng):
    # Blender prints what a handler or a property's callback raises, and goes on.
    with contextlib.redirect_stderr(io.StringIO()) as printed:
        edit(session, rng)
        bpy.ops.ed.undo_push()  # as in a window, where it comes before the handlers hear of the edit
        bpy.context.view_layer.update()
        warnings = check(session, rng)
    assert "Traceback" not in printed.getvalue(), printed.getvalue()
    return warnings


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(trial(int(sys.argv[1]), scratch))
