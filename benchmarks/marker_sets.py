"""marker sets: following a camera move beside a Python loop, the file, importing onto a terrain, and decluttering"""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.maps import Terrain
from blender_tests.window import fly_over
from sightline import api

from .markers import by_hand, follow, places, start
from .timing import compare, seconds, show

COUNT = 50_000


def moved_and_saved(path):
    camera = start()
    rng = np.random.default_rng(0)
    labels = [f"Place {index}" for index in range(COUNT)]
    api.add_marker_set(places(COUNT), labels=labels, size=rng.uniform(8, 32, COUNT), color=rng.random((COUNT, 3)))
    following = follow(camera, repeats=50)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    return following, path.stat().st_size


def imported_onto_terrain(count, path):
    """The time, and the worst height's error."""
    start()
    terrain = Terrain()
    api.georeference(terrain.object, terrain.known_places(), projection="equirectangular")
    rows = terrain.random_places(count).round(6)
    lines = (f"Place {index},{lat},{lon},{'ABC'[index % 3]},{8 + index % 9}\n" for index, (lat, lon) in enumerate(rows))
    path.write_text("name,lat,lon,category,size\n" + "".join(lines))
    api.add_marker_set([(0, 0)], surfaces=True)  # which reads the terrain, so that small tables gain nothing by it
    added = []

    def clear():
        bpy.data.batch_remove([data for each in added for data in (each.object, each.object.data)])
        added.clear()

    def import_and_update():
        added.append(api.import_marker_set(path, surfaces=True))
        bpy.context.view_layer.update()

    taken = seconds(import_and_update, 1 if count > COUNT else 3, before=clear)
    return taken, np.abs(added[0].locations[:, 2] - terrain.height_at(terrain.point_of(rows))).max()


def run():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        following, size = moved_and_saved(folder / "set.blend")
        compare(f"camera move with {COUNT:,}", following, by_hand(COUNT), "Python loop")
        show("its file, not compressed", f"{size / 1e6:.1f} MB")
        before = None
        for count in (COUNT // 10, COUNT, COUNT * 10):
            taken, error = imported_onto_terrain(count, folder / "places.csv")
            growth = "" if before is None else f", × {taken / before:.1f}"
            show(f"import {count:,} places onto a terrain", f"{taken:.2f} s{growth}; heights within {error:.1e} m")
            before = taken
        fly_over.build(folder)
        show(f"declutter 200 labels over {fly_over.FRAMES} frames", f"{seconds(api.declutter_labels, 3):.2f} s")
