"""Each function damages one input, and gives two ways to take it: its parser alone, and a job in a scene."""

import json
import shutil
import struct
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import bpy

from blender_tests.truth.fspy import project_state
from blender_tests.truth.scenes import add_box, add_camera, add_floor
from blender_tests.truth.workspace import VIEW
from sightline import api
from sightline.cli.arguments import parse
from sightline.core.camera.datasheet import checked_sensor
from sightline.core.jobs.work import finish
from sightline.formats import angles, colors
from sightline.formats.fspy import read_fspy
from sightline.formats.lens_file import read_lens
from sightline.formats.marker_table import Reading, read_markers
from sightline.formats.photo import inspect_photo
from sightline.formats.point_table import read_known_points

from . import samples
from .damage import damaged_bytes, damaged_json_file, damaged_text, damaged_text_file

_MOST_WORDS = 200  # argparse itself takes minutes for many thousands


class Case(NamedTuple):
    parse: Callable[[], object]
    job: Callable[[], object] | None = None


def written(path, data):
    path.write_bytes(data)
    return path


def furnish(folder):
    """An empty file with a matched photo and a map."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    api.solve_camera(written(folder / "whole.png", samples.photo(".png")), VIEW.corners, VIEW.board)
    api.georeference(add_floor(10), [((46, 6), (-5, -5, 0)), ((48, 9), (5, 5, 0))])


def _of_markers(path, rng):
    job = rng.choice((api.import_markers, api.import_marker_set))
    return Case(lambda: finish(read_markers(path, 1.0, Reading())), lambda: job(path))


def tables(rng, folder):
    path = written(folder / "table.csv", damaged_text_file(rng.choice(samples.TABLES), rng))
    if rng.random() < 0.3:
        return Case(
            lambda: read_known_points(path, 1.0), lambda: api.import_known_points(bpy.context.scene.camera, path)
        )
    return _of_markers(path, rng)


def geojson(rng, folder):
    return _of_markers(written(folder / "places.geojson", damaged_json_file(samples.GEOJSON, rng)), rng)


def lenses(rng, folder):
    suffix, text = rng.choice(samples.TEXT_LENSES)
    match rng.randrange(5):
        case 0:
            path = written(folder / "lens.npz", damaged_bytes(samples.npz_lens(), rng))
        case 1 | 2:
            path = written(folder / "lens.json", damaged_json_file(rng.choice(samples.JSON_LENSES), rng))
        case _:
            path = written(folder / f"lens{suffix}", damaged_text_file(text, rng))
    return Case(
        lambda: read_lens(path).for_photo(VIEW.size),
        lambda: api.solve_camera(folder / "whole.png", VIEW.corners, VIEW.board, known_lens=path),
    )


def fspy(rng, folder):
    state = project_state(VIEW, with_camera=rng.random() < 0.6)
    state["globalSettings"]["calibrationMode"] = rng.choice(("OneVanishingPoint", "TwoVanishingPoints"))
    if rng.random() < 0.2:
        path = written(folder / "camera.json", damaged_json_file(state["cameraParameters"] or state, rng))
    else:
        is_state_whole = rng.random() < 0.2
        text = json.dumps(state).encode() if is_state_whole else damaged_json_file(state, rng)
        image = samples.photo(".png")
        data = struct.pack("<4sIII", b"fspy", 1, len(text), len(image)) + text + image
        path = written(folder / "project.fspy", damaged_bytes(data, rng) if is_state_whole else data)
    return Case(lambda: read_fspy(path), lambda: api.import_fspy(path))


def photos(rng, folder):
    """Ours is the reading of their headers and EXIF. Their pixels are Blender's to decode."""
    suffix = rng.choice((".jpg", ".png", ".tif", ".webp", ".avif", ".bmp", ".tga", ".jp2", ".sgi", ".dds"))
    whole = samples.photo(suffix)
    edge = 500  # bytes at either end, where the headers are
    if rng.random() < 0.7:
        data = damaged_bytes(whole[:edge], rng) + whole[edge:]
    else:
        data = whole[:-edge] + damaged_bytes(whole[-edge:], rng)
    path = written(folder / f"photo{suffix}", data)
    return Case(
        lambda: inspect_photo(data, path.name).focal_px(VIEW.size),
        lambda: api.solve_camera(path, VIEW.corners, VIEW.board),
    )


@cache
def _exported(dataset_format):
    """The files of two frames, by name."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.resolution_percentage = 5
    add_camera()
    with TemporaryDirectory() as folder:
        api.export_dataset(
            folder, {"box": add_box("Box", (0, 0, 0))}, frames=[1, 2], format=dataset_format, cameras=True
        )
        return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def datasets(rng, folder):
    part = folder / "part"
    for name, data in _exported(rng.choice(("coco", "yolo"))).items():
        (part / name).parent.mkdir(parents=True, exist_ok=True)
        written(part / name, data)
    journal = part / "sightline.jsonl"
    annotations = part / "annotations.json"
    if rng.random() < 0.05:
        lost = rng.choice(sorted(part.iterdir()))
        shutil.rmtree(lost) if lost.is_dir() else lost.unlink()
    elif annotations.exists() and rng.random() < 0.5:
        written(annotations, damaged_json_file(json.loads(annotations.read_bytes()), rng))
    else:
        lines = journal.read_bytes().splitlines()
        index = rng.randrange(len(lines))
        lines[index] = damaged_json_file(json.loads(lines[index]), rng)
        written(journal, b"\n".join(lines) + b"\n")

    def export_over_it():
        return api.export_dataset(part, {"floor": bpy.data.objects["Floor"]}, frames=[1])

    return Case(lambda: api.merge_datasets(folder / "merged", [part]), export_over_it)


def _color(text):
    try:
        return colors.read_color(text)
    except ValueError as problem:  # which its table turns into a warning
        return str(problem)


def typed(rng, folder):
    """What is typed into a field, or on the command line."""
    whole, read = rng.choice(
        [
            (samples.PLACES, lambda text: angles.read_place(text, "The place")),
            (samples.COLORS, _color),
            (samples.SENSORS, lambda text: checked_sensor(text, "The sensor").used_mm((1920, 1080))),
            (samples.COMMAND_LINES, lambda text: parse(text.split(" ", _MOST_WORDS)).command),
        ]
    )
    text = damaged_text(rng.choice(whole), rng)
    return Case(lambda: read(text))


PARSERS = {parser.__name__: parser for parser in (tables, geojson, lenses, fspy, photos, datasets, typed)}
