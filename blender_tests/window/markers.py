"""Placing markers, and the overlay's depth, checked on the screen's pixels."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.scenes import add_box, add_camera, add_floor

from .hands import installed, near

MAGENTA = (1, 0, 1)


def steps(hands):
    hands.empty_scene()
    add_camera((0, -12, 7))
    hands.checkpoint()
    yield from hands.open_sidebar()
    yield from hands.look((0, -12, 7), perspective="CAMERA")
    yield from hands.search("Add Marker")
    yield from hands.click(hands.spot((1, 2, 0)))
    marker = bpy.context.view_layer.objects.active
    near(marker.location, (1, 2, 0), 0.05)
    marker.sightline_marker.label, marker["size"] = "North Gate", 90.0
    marker.update_tag()
    yield from hands.shot("marker-added")
    yield from through_the_file_browser(hands)
    hands.space.overlay.show_floor = hands.space.overlay.show_cursor = False
    for perspective in ("PERSP", "ORTHO"):
        yield from overlay_depth(hands, perspective)
    yield from crowded_labels(hands)


def through_the_file_browser(hands):
    """An export gets its ending, and each import opens the browser, though Blender remembers the last file."""
    with tempfile.TemporaryDirectory() as folder:
        browser = yield from hands.browse("Export Markers")
        assert browser.filename == "markers.csv"
        yield from hands.choose_file(Path(folder) / "site v1.2", shot="marker-export")
        table = Path(folder) / "site v1.2.csv"
        assert "North Gate" in table.read_text()
        for total in (2, 3):
            yield from hands.browse("Import Markers")
            yield from hands.choose_file(table, shot="marker-import")
            yield from hands.until(lambda total=total: len(bpy.data.collections["Markers"].objects) == total)
        with hands.in_view():  # as a drop does
            bpy.ops.sightline.import_markers("INVOKE_DEFAULT", filepath=str(table))
        yield from hands.until(lambda: len(bpy.data.collections["Markers"].objects) == 4)


def count(pixels, spot, color):
    x, y = spot.round().astype(int)
    return int((np.abs(pixels[y - 5 : y + 45, x - 22 : x + 22] - color).max(axis=-1) < 0.05).sum())


def overlay_depth(hands, perspective):
    """Along a tilted ground, a card just in front of an anchor hides its marker, and one just behind does not."""
    hands.empty_scene()
    api, ground = installed("api"), add_floor(60, rotation_euler=(0.25, 0, 0))
    overlay = hands.space.overlay
    overlay.show_axis_x = overlay.show_axis_y = overlay.show_floor = False  # Blender 5 draws these across the markers
    yield from hands.look((0, -14, 8), perspective=perspective)
    facing = hands.space.region_3d.view_rotation
    forward = -np.array(facing.to_matrix().col[2])
    anchors = [(x, y * np.cos(0.25), y * np.sin(0.25)) for y in (-3, 0, 4) for x in (-2.5, 0, 2.5)]
    for anchor in anchors:
        api.add_marker(anchor, shape="overlay", color=MAGENTA, ground=ground, size=36)
        if anchor[0]:
            place = anchor + forward * (0.06 if anchor[0] > 0 else -0.06)
            add_floor(1.9, name="Card", location=place, rotation_euler=facing.to_euler())
    pixels = yield from hands.shot(f"marker-depth-{perspective.lower()}")
    hidden, free, backed = np.reshape([count(pixels, hands.spot(anchor), MAGENTA) for anchor in anchors], (3, 3)).T
    assert not hidden.any() and free.min() > 350, (hidden, free)
    near(backed, free, 25)


def crowded_labels(hands):
    hands.empty_scene()
    yield from hands.look((0, -14, 0.01))
    api = installed("api")

    def letters():
        pixels = yield from hands.shot("marker-labels")
        x, y = hands.spot((0, 0, 0)).round().astype(int)
        return (pixels[y + 34 : y + 60, x - 100 : x + 100].min(axis=-1) > 0.7).sum()

    api.add_marker((0, 0, 0), shape="overlay", label="Near")
    alone = yield from letters()
    api.add_marker((0, 5, 0), shape="overlay", label="A much longer label, farther away")
    assert alone > 20 and (yield from letters()) == alone
    add_box("Wall", (0, -1, 0), (9, 0.1, 4), color=(0, 0, 0, 1))
    hands.space.shading.color_type = "OBJECT"
    assert (yield from letters()) == 0
