"""The client's report, read as a file and opened in Chromium."""

import base64
import csv
import datetime
import io
import itertools
import math
import re
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from PIL import Image
from shapely import Polygon, box

from blender_tests import chromium
from blender_tests.skips import needs_chromium
from blender_tests.truth.plans import build_two_storeys
from blender_tests.truth.scenes import add_box, add_floor, blender_pixels, census
from sightline import api
from sightline.cli import main

NAMES = ('<img src="x" onerror="document.title=1">', "=1+1 & Söhne </svg>", "W" * 60)
TITLE = "</title><script>document.title=1</script> & Co"


def hang(eye, target, name="", **lens):
    return api.add_camera(eye, target, resolution=(1920, 1080), name=name, **(lens or {"fov_deg": 90}))


@pytest.fixture
def building(scene):
    floors = build_two_storeys()
    cameras = [
        hang((0.2, 0.2, 2.7), (3.2, 4.2, 0), NAMES[0], focal_mm=2.8, sensor=5.6),
        *(hang((17.7, 0.2, 2.7), (17.7 - x, 5, 0), name) for x, name in zip((1, 6), NAMES[1:])),
        *(hang((12, 0.2, 5.9), (x, 5, 3.2)) for x in range(6, 18, 2)),
    ]
    api.add_zone((2, 2, 0), (3, 3, 0), density=125, name=NAMES[1] + "!")
    api.add_zone((20, 10, 0), (21, 11, 0), name="Store")
    return api.coverage(cameras, floors, required_density=125)


def plan_of(path):
    root = ElementTree.parse(path).getroot()
    return lambda name: [each for each in root.iter() if each.get("class") == name]


def test_the_schedule(building, tmp_path):
    api.export_schedule(building, tmp_path / "cameras.csv")
    rows = list(csv.DictReader((tmp_path / "cameras.csv").read_text(encoding="utf-8").splitlines()))
    assert [row.pop("name") for row in rows[:3]] == [NAMES[0], f"'{NAMES[1]}", NAMES[2]] and len(rows) == 9
    angles = np.degrees([math.atan2(3, 4), math.atan2(2.7, 5)])
    expected = [1, 0.2, 0.2, 2.7, 2.7, *angles, 90, 2.8, 1920, 1080]
    assert list(map(float, rows[0].values()))[:-2] == pytest.approx(expected, abs=1e-3)
    api.export_schedule(building, tmp_path / "cameras.csv", storey=2)
    assert [line[0] for line in (tmp_path / "cameras.csv").read_text().splitlines()[1:]] == list("456789")


def test_the_plan_is_to_scale_with_north_up(scene, tmp_path):
    floor = add_floor(20, 10)
    add_box("Wall", (4.1, 0, 2), (0.2, 10, 4))
    api.export_coverage(api.coverage(hang((0, -2, 3), (1, -2, 3)), floor), tmp_path / "plan.svg")
    find = plan_of(tmp_path / "plan.svg")
    bar, _, label = find("scale-bar")[0]
    pixels_per_meter = float(bar.get("width")) / float(label.text.removesuffix(" m"))
    middle = [float(find("plan")[0].get(side)) / 2 for side in ("width", "height")]

    def places(text):
        return (
            (np.array(re.findall(r"-?[\d.]+", text), dtype=float).reshape(-1, 2) - middle) / pixels_per_meter * (1, -1)
        )

    walls = places(find("walls")[0].get("d"))
    assert [*walls.min(axis=0), *walls.max(axis=0)] == pytest.approx((4, -5, 4.2, 5), abs=0.01)
    wedge = Polygon(places(find("wedge")[0].get("points"))).intersection(box(-10, -5, 10, 5))
    assert wedge.symmetric_difference(Polygon([(0, -2), (3, -5), (4, -5), (4, 2)])).area < 0.05


def test_a_picture_shows_what_the_camera_sees(scene, tmp_path):
    floor, crate = add_floor(20), add_box("Crate", (2, 5, 0.5))
    crate.data.materials.append(bpy.data.materials.new("Red"))
    crate.active_material.diffuse_color = (1, 0, 0, 1)
    camera = hang((0, 0, 3), (0, 5, 0))
    before = census()
    api.export_coverage(api.coverage(camera, floor), tmp_path / "report.html")
    assert census() == before
    (encoded,) = re.findall(r"base64,([^\"]+)", (tmp_path / "report.html").read_text(encoding="utf-8"))
    picture = np.array(Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB"), dtype=int)
    scene.render.resolution_y, scene.render.resolution_x = picture.shape[:2]
    corners = blender_pixels(camera, list(itertools.product((1.5, 2.5), (4.5, 5.5), (0, 1))))
    red = np.argwhere(picture[..., 0] - picture[..., 1] > 40)[:, ::-1]
    assert [*red.min(axis=0), *red.max(axis=0) + 1] == pytest.approx(
        [*corners.min(axis=0), *corners.max(axis=0)], abs=2
    )


@pytest.mark.parametrize("suffix", ["html", "svg"])
def test_a_report_of_a_changed_scene_says_so(building, tmp_path, suffix):
    bpy.data.objects.remove(bpy.data.objects[NAMES[0]])
    (warning,) = api.export_coverage(building, tmp_path / f"report.{suffix}")
    assert warning.code == "out_of_date" and "out of date" in (tmp_path / f"report.{suffix}").read_text("utf-8").lower()


def test_a_command_plans_from_a_datasheet_to_the_report(scene, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    build_two_storeys()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shop.blend"))
    words = "shop.blend --floor Floors --cell 0.5 --density 80 --levels 3 4 --edition 2025"
    datasheet = "--resolution 1920 1080 --focal-mm 2.8 --sensor 1/2.8"
    outputs = "--out report.html --out plan.png --schedule cameras.csv --save planned.blend"
    assert main(f"suggest {words} {datasheet} --share 70% {outputs}".split()) == 0
    proposed = re.search(r"Proposed: (\d) camera\(s\)\n(Open floor: .*)", capfd.readouterr().out)
    assert len((tmp_path / "cameras.csv").read_text().splitlines()) == 1 + int(proposed[1]) == 1 + len(bpy.data.cameras)
    assert "Scrutinize" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert main(f"coverage {words}".replace("shop", "planned").split()) == 0
    printed = capfd.readouterr().out
    assert proposed[2] in printed and re.search(r"Band +All floor +Share +Open floor +Share", printed)


def test_a_crowded_plan_is_also_shown_in_enlarged_parts(scene, tmp_path):
    cameras = [hang((x, y, 3), (x, y + 3, 0)) for x in range(-45, -10, 5) for y in (-40, -20, 20, 40)]
    found = api.coverage(cameras, add_floor(100), cell=2)
    bpy.data.batch_remove(cameras)  # which spares their pictures
    api.export_coverage(found, tmp_path / "report.html")
    sections = re.findall(r"<h2>(Plan.*?)</h2>(.*?)</section>", (tmp_path / "report.html").read_text("utf-8"))
    badges = {heading: drawn.count('"badge camera"') for heading, drawn in sections}
    assert badges == {"Plan": 28 + 1, "Plan: north-west, enlarged": 14, "Plan: south-west, enlarged": 14}


_READ_THE_PAGE = """{
    title: document.title,
    text: document.body.innerText,
    foreign: document.querySelectorAll('link, iframe, [onerror], [href], [src]:not([src^="data:"])').length,
    scripts: document.scripts.length,
    pictures: [...document.images].map(each => each.naturalWidth),
    schedule: [...document.querySelectorAll('#schedule tbody tr')].map(row => [...row.cells].map(c => c.textContent)),
    zones: [...document.querySelectorAll('#zones tbody tr')].map(row => [...row.cells].map(c => c.textContent)),
    overflow: document.body.scrollWidth - document.body.clientWidth,
}"""
_LABEL_BOXES = """[...document.querySelectorAll('.badge, text:not(.badge text)')].map(each => {
    const box = each.getBoundingClientRect();
    return [each.textContent, box.left, box.top, box.right, box.bottom];
})"""


@needs_chromium
@pytest.mark.program
def test_in_a_browser_names_stay_text_and_it_prints_to_a4(building, tmp_path):
    api.export_coverage(building, tmp_path / "report.html", title=TITLE)
    page = chromium.evaluate(tmp_path / "report.html", _READ_THE_PAGE)
    assert (page["title"], page["foreign"], page["overflow"]) == (TITLE, 0, 0)
    assert page["scripts"] == 1  # the one that reads it
    assert page["pictures"] == [480] * 9 and datetime.date.today().isoformat() in page["text"]
    assert page["schedule"][0][:8] == [
        *("1", NAMES[0], "0.20, 0.20, 2.70", "2.70 m", "37°", "28°", "2.8 mm, 90°", "1920 × 1080")
    ]
    assert {row[1]: row[-1] for row in page["zones"]} == {NAMES[1] + "!": "Pass", "Store": "Fail"}
    sizes = re.findall(
        rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", chromium.print_to_pdf(tmp_path / "report.html").read_bytes()
    )
    assert np.array(sizes, dtype=float) * 25.4 / 72 == pytest.approx(np.tile((210, 297), (4, 1)), abs=0.5)


@needs_chromium
@pytest.mark.program
@pytest.mark.parametrize("suffix", ["html", "svg"])
def test_no_label_lies_on_another_though_six_cameras_share_a_mount(building, tmp_path, suffix):
    api.export_coverage(building, tmp_path / f"report.{suffix}", title=TITLE, thresholds="2025")
    labels = [(text, box(*sides)) for text, *sides in chromium.evaluate(tmp_path / f"report.{suffix}", _LABEL_BOXES)]
    assert {text for text, _ in labels} >= set("123456789N")
    pairs = itertools.combinations(labels, 2)
    assert [(text, other) for (text, one), (other, two) in pairs if one.intersection(two).area > 0] == []
