"""Each kind of input is refused past its limit, in a process that has too little memory to take it in."""

import io
import json
import os
import re
import struct
import subprocess
import sys
import zipfile
import zlib

import bpy
import numpy as np
import pytest

from blender_tests.truth.data import ROOT
from blender_tests.truth.workspace import VIEW

HUGE = 60_000
PICTURES = ("png", "jpg", "bmp", "tif", "tga", "exr", "hdr", "webp")
# Each call, and what its refusal says.
CALLS = {
    **{f'api.match_photo("huge.{suffix}")': "past the limit of 160,000,000" for suffix in PICTURES},
    'api.match_photo("sparse.png")': "past the limit of 512,000,000",
    'api.track_board("first.1.png", VIEW.corners)': 'pixels in "first.1.png" is past the limit',
    'api.track_board("later.1.png", VIEW.corners)': 'pixels in "later.2.png" is past the limit',
    'api.track_board("long/1.png", VIEW.corners)': "20,001 frames is past the limit",
    'api.import_fspy("sparse.fspy")': "past the limit of 512,000,000",
    'api.import_fspy("sparse.json")': "past the limit of 5,000,000",
    'api.import_fspy("wordy.fspy")': "past the limit of 5,000,000",
    **{f'solve(known_lens="sparse.{suffix}")': "past the limit of 5,000,000" for suffix in ("json", "yml", "xml")},
    'solve(known_lens="sparse.npz")': "past the limit of 512,000,000",
    'solve(known_lens="long.yml")': "past the limit of 100,000",
    'solve(known_lens="hollow.npz")': "camera_matrix must be 3 × 3 numbers",
    'solve(known_lens="aliases.yml")': "K must be a few plain numbers",
    'api.import_markers("sparse.csv")': "past the limit of 50,000,000",
    'api.import_markers("long.csv")': "past the limit of 100,000 rows",
    'api.import_marker_set("long.csv")': "past the limit of 500,000 rows",
    'api.import_known_points(solved, "long.csv")': "past the limit of 100,000 rows",
    'api.import_marker_set("sparse.geojson")': "past the limit of 120,000,000",
    'api.import_marker_set("long.geojson")': "600,000 features",
    'api.import_markers("multipoint.geojson")': "past the limit of 100,000 points",
    'api.add_marker((0, 0, 0), font="sparse.ttf")': "past the limit of 100,000,000",
    'api.merge_datasets("merged", ["large"])': "past the limit of 512,000,000",
    'api.merge_datasets("merged", ["endless"])': "is damaged",
    'api.export_dataset("endless", {"cube": cube})': "is damaged",
    "api.visible(camera, exact=True)": "past the limit of 70,000,000",
    "api.visible_frames(camera, range(10**12))": "past the limit of 100,000",
    "api.coverage([camera], cube, cell=1e-6)": "past the limit of 4,000,000",
    'api.rectify(solved, "top.png", pixels_per_unit=1e6)': "past the limit of 70,000,000",
}
UNDER_A_CAP = """
import json, os, resource, sys
import bpy
from sightline import api
from blender_tests.truth.scenes import census
from blender_tests.truth.workspace import VIEW

def solve(**options):
    return api.solve_camera("photo.png", VIEW.corners, VIEW.board, **options)

solved = solve().camera
camera, cube = bpy.data.objects["Camera"], bpy.data.objects["Cube"]
bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y = 60_000
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300_000_000,) * 2)
before = census(), sorted(os.listdir())
for call in sys.argv[1:]:
    try:
        eval(call)
    except api.SightlineError as error:
        print(json.dumps([call, str(error)]), flush=True)
    assert (census(), sorted(os.listdir())) == before, call
"""


def write_false_sizes(folder):
    """Small files whose headers claim billions of pixels."""
    image = bpy.data.images.new("Photo", *VIEW.size)
    image.generated_type = "COLOR_GRID"  # which can be tracked
    files = {}
    for suffix, kind in zip(PICTURES, ("PNG", "JPEG", "BMP", "TIFF", "TARGA", "OPEN_EXR", "HDR", "WEBP")):
        image.file_format = kind
        image.save(filepath=str(folder / f"photo.{suffix}"))
        files[suffix] = bytearray((folder / f"photo.{suffix}").read_bytes())
    struct.pack_into(">II", files["png"], 16, HUGE, HUGE)
    struct.pack_into(">I", files["png"], 29, zlib.crc32(files["png"][12:29]))
    struct.pack_into(">HH", files["jpg"], files["jpg"].index(b"\xff\xc0") + 5, HUGE, HUGE)
    struct.pack_into("<ii", files["bmp"], 18, HUGE, HUGE)
    struct.pack_into("<HH", files["tga"], 12, HUGE, HUGE)
    struct.pack_into("<4i", files["exr"], files["exr"].index(b"dataWindow") + 21, 0, 0, HUGE, HUGE)
    struct.pack_into("<HH", files["webp"], 26, 16_383, 16_383)
    files["hdr"] = files["hdr"].replace(b"-Y 180 +X 320", b"-Y 60000 +X 60000")
    for tag, side in zip((256, 257), VIEW.size):
        files["tif"] = files["tif"].replace(
            struct.pack("<HHII", tag, 3, 1, side), struct.pack("<HHII", tag, 3, 1, HUGE)
        )
    for suffix, data in files.items():
        (folder / f"huge.{suffix}").write_bytes(data)
    for name, source in (("first.1", "huge"), ("first.2", "photo"), ("later.1", "photo"), ("later.2", "huge")):
        os.link(folder / f"{source}.png", folder / f"{name}.png")


def write_sparse(path, start=b""):
    """Three gigabytes that take no room on the disk."""
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(start)
        file.truncate(3_000_000_000)


def write_long_files(folder):
    for suffix in ("png", "fspy", "json", "yml", "xml", "npz", "csv", "geojson", "ttf"):
        write_sparse(folder / f"sparse.{suffix}")
    (folder / "long").mkdir()
    for number in range(1, 20_002):
        (folder / "long" / f"{number}.png").touch()
    (folder / "long.csv").write_text("x,y\n" + "1,2\n" * 3_000_000)
    (folder / "long.yml").write_text("K: [" + "0," * 2_000_000 + "]")
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}}
    (folder / "long.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature] * 600_000}))
    (folder / "multipoint.geojson").write_text(json.dumps({"type": "MultiPoint", "coordinates": [[1, 2]] * 1_000_000}))
    state = b'{"a": [' + b"[]," * 10_000_000 + b"[]]}"
    (folder / "wordy.fspy").write_bytes(struct.pack("<4sIII", b"fspy", 1, len(state), 0) + state)

    heading = b'{"format": "sightline-dataset", "version": 1, "labels": "coco", "classes": ["a"]}\n'
    write_sparse(folder / "endless" / "sightline.jsonl", heading.replace(b"coco", b"yolo"))
    write_sparse(folder / "large" / "annotations.json")
    (folder / "large" / "sightline.jsonl").write_bytes(heading)


def write_swelling_lenses(folder):
    """Small files that stand for billions of values."""
    array = io.BytesIO()
    np.save(array, np.empty((10**9, 0)))
    with zipfile.ZipFile(folder / "hollow.npz", "w") as archive:
        archive.writestr("camera_matrix.npy", array.getvalue())
    levels = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]" for level in range(1, 10)]
    (folder / "aliases.yml").write_text("\n".join(["a0: &a0 [1]", *levels, "K: *a9"]))


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is read from /proc")
def test_input_past_the_limits_is_refused_under_a_memory_cap(scene, tmp_path):
    write_false_sizes(tmp_path)
    write_long_files(tmp_path)
    write_swelling_lenses(tmp_path)
    script = f"import sys; sys.path.append({str(ROOT)!r})\n{UNDER_A_CAP}"
    done = subprocess.run([sys.executable, "-c", script, *CALLS], capture_output=True, text=True, cwd=tmp_path)
    refusals = dict(map(json.loads, re.findall(r'(?m)^\[".*', done.stdout)))
    unmet = {call: refusals.get(call) for call, cause in CALLS.items() if cause not in refusals.get(call, "")}
    assert not unmet and done.returncode == 0, done.stderr
