"""How often the 95% bars hold the true focal length, a length and a height, in 400 photos of each kind."""

from blender_tests.truth.bars import shares_held
from blender_tests.truth.setups import SETUPS

from .timing import show


def run():
    for setup in SETUPS:
        for is_imperfect, lens in ((False, "exact"), (True, "imperfect")):
            shares = shares_held(setup, range(400), is_imperfect)
            show(f"{setup}, {lens} lens", ", ".join(f"{share:.1%}" for share in shares))
