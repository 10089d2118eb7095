"""Known points of which some are wrong, in the ways that people get them wrong."""

import numpy as np

from .views import random_view, rough

WRONG_PX = 20


def _barely(rng, view, pixels, points):
    return rough(pixels, WRONG_PX, rng), points


def _anywhere(rng, view, pixels, points):
    return rough(pixels, np.exp(rng.uniform(np.log(WRONG_PX), np.log(800), (len(pixels), 1))), rng), points


def _together(rng, view, pixels, points):
    """All the same way, so that they agree with each other."""
    return pixels + rough(np.zeros((1, 2)), WRONG_PX, rng), points


def _mistyped(rng, view, pixels, points):
    """A slip in X or Y, drawn again until it shows in the picture."""
    while True:
        typed = points + np.eye(3)[rng.integers(2, size=len(points))] * rng.choice(
            [1, 10, -100, 1000], (len(points), 1)
        )
        if np.linalg.norm(view.project(typed) - pixels, axis=1).min() > WRONG_PX:
            return pixels, typed


FAULTS = {"barely": _barely, "anywhere": _anywhere, "together": _together, "mistyped": _mistyped}


def points_with_faults(seed, fault, coplanar, noise=1.0):
    """A view, 20 pairs of a pixel and its point, and the indices of the 6 wrong ones."""
    rng = np.random.default_rng(seed)
    view = random_view(rng, end_on=seed % 4 == 0)
    points = rng.uniform(0, (2.74, 1.5, 0 if coplanar else 0.9), (20, 3))
    pixels = view.project(points) + rng.normal(0, noise, (20, 2))
    wrong = rng.choice(20, 6, replace=False)
    pixels[wrong], points[wrong] = FAULTS[fault](rng, view, view.project(points[wrong]), points[wrong])
    return view, list(zip(pixels, points)), wrong.tolist()
