"""What the open file's settings come to, asked only in public ways, so that any release can record it."""

import csv
import json
import tempfile
from pathlib import Path

import bpy
import numpy as np

from sightline import api

PIXELS = [(60, 75), (100, 62)]


def exported(operator, name):
    with tempfile.TemporaryDirectory() as folder:
        operator(filepath=str(Path(folder) / name))
        text = (Path(folder) / name).read_text(encoding="utf-8-sig")
    return json.loads(text) if name.endswith(".json") else list(csv.reader(text.splitlines()))


def of_camera(camera):
    return {
        "picks": [api.pick(camera, pixel).location for pixel in PIXELS],
        "projection": api.project(camera, (1, 1, 0.5)),
        "length": [(found := api.measure(camera, *PIXELS)).value, found.sigma],
        "camera": exported(lambda filepath: api.export_camera(camera, filepath), "camera.json"),
    }


def results():
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    solved = [obj for obj in scene.objects if obj.sightline_role == "PHOTO" and obj.sightline_photo.is_solved]
    found = {obj.name: of_camera(obj) for obj in solved}
    found["places"] = {obj.name: np.array(obj.matrix_world).tolist() for obj in scene.objects}
    found["seen"] = {one.name: [one.reason, one.pixels] for one in api.visible(scene.camera).sightings}
    found["markers"] = exported(bpy.ops.sightline.export_markers, "markers.csv")
    found["measurements"] = exported(bpy.ops.sightline.export_measurements, "measurements.csv")
    if scene.sightline.coverage.heat_map:
        found["coverage"] = exported(bpy.ops.sightline.export_coverage, "coverage.json")
    if getattr(scene.sightline, "guards", None) and (guards := scene.sightline.guards).collection:
        watch = api.check_guards(guards.collection, targets=guards.targets, floor=guards.floor, height=guards.height)
        found["guards"] = [watch.seen_by, watch.unwatched.area]
    for obj in (obj for obj in scene.objects if obj.sightline_role == "MARKER_SET"):
        found[obj.name] = [warning.code for warning in api.marker_set(obj).warnings]
        listing = bpy.context.evaluated_depsgraph_get().object_instances
        found[obj.name] += [
            each.matrix_world.to_scale().z for each in listing if each.parent and each.parent.original == obj
        ]
        found["on the map"] = exported(lambda filepath: api.export_markers(filepath, places=True), "places.csv")
    return json.loads(json.dumps(found))
