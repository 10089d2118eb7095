"""One job gives the same answers at map coordinates, in another unit, and through saving and reopening.

It solves a photo, measures, picks, adds markers, asks what is visible and covered, and exports it all: first in meters
near zero, and then in another `Setting`. To see one trial:

python -m blender_tests.generated.invariance SEED
"""

import csv
import json
import math
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import cv2
import numpy as np
from mathutils import Vector

from blender_tests.truth.scenes import add, add_box, add_floor, blender_pixels
from sightline import api

from .shots import SITES, random_shot

METERS_PER_UNIT = (1.0, 0.001, 0.01, 0.3048, 10.0)
ORIGINS = ("automatic", "typed", "BlenderGIS")
MILLIMETER = 1e-3
# How far an answer may differ, by its last word. Rounding may move the edge of a shadow over a pixel or a cell.
ALLOWED = {"m": MILLIMETER, "px": 0.05, "m²": 0.02, "pixels": 3, "cells": 2, "px/m": 0.05, "exactly": 0}
# Of the warnings that a setting may add, only the second excuses anything: places that are off.
_EXPECTED = api.Code.SITE_ORIGIN_SET
_TOO_FAR = api.Code.FAR_FROM_ORIGIN


@dataclass(frozen=True)
class Setting:
    site: tuple = (0, 0, 0)  # in meters
    meters_per_unit: float = 1.0
    origin: str = "automatic"
    reopens: bool = False

    def __post_init__(self):
        if max(map(abs, self.site)) / self.meters_per_unit > 1e9:  # past the limit on a coordinate
            object.__setattr__(self, "meters_per_unit", 0.01)

    def to_site(self, meters):
        return np.add(meters, self.site) / self.meters_per_unit

    def to_world(self, meters):
        return self.to_site(meters) - api.site_origin()

    def to_meters(self, site_points):
        return np.multiply(site_points, self.meters_per_unit) - self.site


def trial(seed, folder):
    """Gives "right", or "warned" if a warning stood in for a right answer. A wrong one raises AssertionError."""
    rng = np.random.default_rng([seed, 3])
    site, unit, origin = (items[rng.integers(len(items))] for items in (SITES, METERS_PER_UNIT, ORIGINS))
    return compare(seed, Setting(site, unit, origin, reopens=bool(rng.integers(2))), folder)


def compare(seed, setting, folder):
    print(f"Seed {seed}: {setting}")
    try:
        expected, usual_warnings = _job(seed, Setting(), folder)
        found, warnings = _job(seed, setting, folder)
    except Exception as error:
        raise AssertionError(f"{type(error).__name__}: {error}\nSeed {seed}: {setting}") from error
    wrong = [name for name in expected if not _is_same(found[name], expected[name], ALLOWED[name.split()[-1]])]
    if _TOO_FAR in warnings and wrong:
        return "warned"
    faults = [f"{name}: {_short(found[name])} for {_short(expected[name])}" for name in wrong]
    if warnings - {_EXPECTED, _TOO_FAR} != usual_warnings:
        faults.append(f"warnings: {sorted(warnings)} for {sorted(usual_warnings)}")
    assert not faults, "\n".join([*faults, f"Seed {seed}: {setting}"])
    return "right"


def _is_same(found, expected, allowed):
    if not allowed:
        return found == expected
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, rtol=0, atol=allowed)


def _short(value):
    return np.array2string(np.array(value), threshold=12, precision=4, suppress_small=True).replace("\n", "")


class _Answers(dict):
    """In meters from the site, each under a name that ends in its unit."""

    def __init__(self):
        super().__init__()
        self.warnings = set()

    def heed(self, result):
        self.warnings |= {warning.code for warning in result.warnings}
        return result


def _job(seed, setting, folder):
    folder = Path(tempfile.mkdtemp(dir=folder))
    rng = np.random.default_rng(seed)
    shot = replace(random_shot(rng, with_points=True), site=np.array(setting.site, dtype=float))
    answers = _Answers()
    _open_new_file(setting)
    solution = answers.heed(api.solve_camera(**shot.solve_options(folder, 1 / setting.meters_per_unit)))
    answers["focal length px"] = solution.focal_px
    _furnish(shot, setting, rng)
    _add_markers(answers, shot, setting, rng, folder)
    if setting.reopens:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "job.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(folder / "job.blend"))
    for ask in (_ask_the_photo, _ask_the_markers, _ask_what_is_visible, _ask_what_is_covered):
        ask(answers, shot, setting, folder)
    return answers, answers.warnings


def _open_new_file(setting):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.unit_settings.scale_length = setting.meters_per_unit
    nearby = setting.to_site((-7.5, 11.25, -2))
    if setting.origin == "typed":
        api.set_site_origin(nearby)
    elif setting.origin == "BlenderGIS":
        scene["crs x"], scene["crs y"] = nearby[:2].tolist()


def _furnish(shot, setting, rng):
    units = 1 / setting.meters_per_unit
    middle = shot.view.corners_3d.mean(axis=0)
    add_floor(5.9 * units, location=setting.to_world(middle))
    for index, foot in enumerate(shot.on_board(rng, 3)):
        size = rng.uniform(0.2, 0.6, 3)
        place = setting.to_world((*foot[:2], size[2] / 2))
        add_box(f"Box {index}", place, size * units, rotation_euler=(0, 0, rng.uniform(0, math.pi)))
    add("Guard", location=setting.to_world((-1, -1, 0.15)))


def _add_markers(answers, shot, setting, rng, folder):
    places = shot.on_board(rng, 3)
    answers.heed(api.add_marker(setting.to_site(places[0]), label="Typed", size=12))
    rows = [",".join(map(str, ("Listed", *setting.to_site(places[1]).tolist())))]
    (folder / "places.csv").write_text("\n".join(["label,x,y,z", *rows]))
    (folder / "pixels.csv").write_text("label,pixel_x,pixel_y\nSeen,{},{}".format(*shot.pixels(places[2])))
    imported = [answers.heed(api.import_markers(folder / name, size=12))[0] for name in ("places.csv", "pixels.csv")]
    answers["imported markers m"] = setting.to_meters([marker.location for marker in imported])


def _camera():
    return bpy.context.scene.camera


def _ask_the_photo(answers, shot, setting, folder):
    corners = shot.view.corners_3d
    pixels = shot.pixels(corners)
    top = shot.pixels(corners[0] + (0, 0, 0.2))
    for name, measured in (
        ("length", api.measure(_camera(), pixels[0], pixels[2])),
        ("height", api.measure(_camera(), pixels[0], top, vertical=True)),
    ):
        answers[f"{name} m"] = answers.heed(measured).value * setting.meters_per_unit
        answers[f"{name}'s error bar m"] = measured.error_bar * setting.meters_per_unit
    for surfaces in (False, True):
        hits = [api.pick(_camera(), pixel, surfaces=surfaces) for pixel in (*pixels, pixels.mean(axis=0))]
        answers[f"picks with {surfaces=} m"] = setting.to_meters([hit.location for hit in hits])
    answers["projections px"] = [api.project(_camera(), corner) for corner in setting.to_site(corners)]
    answers["Blender's projections px"] = blender_pixels(_camera(), setting.to_world(corners))

    api.export_camera(_camera(), folder / "camera.json")
    exported = json.loads((folder / "camera.json").read_text())
    in_view = setting.to_site(corners) @ cv2.Rodrigues(np.array(exported["rvec"]))[0].T + exported["tvec"]
    answers["exported camera px"] = shot.lens.project(in_view)


def _ask_the_markers(answers, shot, setting, folder):
    bpy.context.view_layer.update()
    markers = [bpy.data.objects[label] for label in ("Typed", "Listed", "Seen")]
    ends = [marker.matrix_world @ Vector((0, 0, z)) for marker in markers for z in (0, 1)]
    answers["markers' feet and heads px"] = blender_pixels(_camera(), ends)
    api.export_markers(folder / "out.csv")
    answers["exported markers m"] = setting.to_meters(_columns(folder / "out.csv", "x", "y", "z"))
    api.export_markers(folder / "out.csv", camera=_camera())
    answers["exported markers px"] = _columns(folder / "out.csv", "pixel_x", "pixel_y")


def _ask_what_is_visible(answers, shot, setting, folder):
    guard = bpy.data.objects["Guard"]
    cone = api.Cone(360, 4 / setting.meters_per_unit)
    seen = answers.heed(api.visible(_camera()))
    for name, report in (("camera", seen), ("guard", answers.heed(api.visible(guard, cone=cone)))):
        sightings = sorted(report.sightings, key=lambda sighting: sighting.name)
        answers[f"the {name}'s targets exactly"] = [sighting.name for sighting in sightings]
        answers[f"the {name}'s distances m"] = [sighting.distance * setting.meters_per_unit for sighting in sightings]
        answers[f"the {name}'s pixels"] = [sighting.pixels or 0 for sighting in sightings]
        # A sliver may show in one pixel or in none.
        answers[f"the {name}'s verdicts exactly"] = [one.visible and one.fraction > 0.05 for one in sightings]
    api.export_visibility(seen, folder / "seen.csv")
    answers["exported distances m"] = (
        np.sort(_columns(folder / "seen.csv", "distance").ravel()) * setting.meters_per_unit
    )

    area = api.view_area(guard, cone=cone)
    outline = np.array(area.polygon)
    answers["view area m²"] = area.area * setting.meters_per_unit**2
    reach = np.pad([outline.min(axis=0), outline.max(axis=0)], ((0, 0), (0, 3 - outline.shape[1])))
    answers["view area's bounds m"] = setting.to_meters(reach)[:, : outline.shape[1]]

    stored = guard.sightline_observer
    stored.angle, stored.radius, stored.eye_height = np.pi, cone.radius, 0.3 / setting.meters_per_unit
    floor, cell = bpy.data.objects["Floor"], 0.2 / setting.meters_per_unit
    watch = answers.heed(api.check_guards([guard], floor=floor, cell=cell, height=cell))
    stored.eye_height = 0
    answers["unwatched cells"] = len(watch.unwatched.points)
    answers["the guard's eye m"] = setting.to_meters(watch.areas["Guard"].eye)
    with api.Dataset(folder / "set", {"floor": [floor]}, cameras=True) as dataset:
        answers["labeled pixels"] = [label.pixels for label in dataset.add(_camera(), "a.png").labels]
    pose = json.loads((folder / "set" / "cameras" / "a.json").read_text())["camera_to_world"]
    answers["the dataset's camera m"] = setting.to_meters(np.array(pose)[:3, 3])


def _ask_what_is_covered(answers, shot, setting, folder):
    units = 1 / setting.meters_per_unit
    covered = answers.heed(api.coverage([_camera()], bpy.data.objects["Floor"], cell=0.2 * units, height=0.1 * units))
    answers["coverage points m"] = setting.to_meters(covered.points)
    answers["floor m²"] = covered.area / units**2
    answers["covered cells"] = np.count_nonzero(covered.count)
    answers["best density px/m"] = np.sort(covered.density)[-1]
    api.export_coverage(covered, folder / "map.csv")
    answers["exported coverage m"] = setting.to_meters(_columns(folder / "map.csv", "x", "y", "z"))


def _columns(path, *names):
    with path.open(encoding="utf-8") as file:
        return np.array([[row[name] for name in names] for row in csv.DictReader(file)], dtype=float)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(trial(int(sys.argv[1]), scratch))
