"""Trials that run on this checkout and on the first release alike. As a script, it prints one's figures as JSON."""

import itertools
import json
import sys

import bpy
import numpy as np

import sightline
from blender_tests.truth.views import random_view, table_view
from sightline import api

from .timing import seconds

VIEWS = 500
WOBBLE = np.random.default_rng(0).normal(0, 3, (300, 2))


def accuracy():
    rng, errors = np.random.default_rng(0), []
    photo = bpy.data.images.new("Photo", 1920, 1080)
    for index in range(VIEWS):
        view = random_view(rng, end_on=index % 2)
        camera = api.solve_camera(photo, view.corners + rng.normal(size=(4, 2)), view.board).camera
        drawn = [api.project(camera, point) for point in view.box_top]
        errors.append(np.linalg.norm(drawn - view.project(view.box_top), axis=1).mean())
        bpy.data.batch_remove([camera, camera.data])
    return errors


def mover_of_corner_b(camera):
    try:
        from sightline.api.marking import DragRequest, start_drag
    except ImportError:  # the first release
        from sightline.scene.photos.dragging import Handle

        return Handle(camera, "marks", 1, "start").drag
    return start_drag(DragRequest(camera=camera, index=1)).move


def dragging():
    """Seconds for one step."""
    view = table_view()
    move = mover_of_corner_b(
        api.solve_camera(bpy.data.images.new("Photo", *view.size), view.corners, view.board).camera
    )
    places = itertools.cycle(view.corners[1] + WOBBLE)
    return seconds(lambda: move(next(places)), len(WOBBLE))


if __name__ == "__main__":
    print("FIGURES", json.dumps([sightline.__file__, {"accuracy": accuracy, "dragging": dragging}[sys.argv[1]]()]))
