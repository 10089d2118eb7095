import csv
import json

import pytest

from blender_tests.truth.scenes import add_box, add_camera
from sightline import api


@pytest.fixture
def report(scene):
    add_box("=HYPERLINK(1)", (0, 0, 0))
    add_box("Hidden", (0, 5, 0))
    return api.visible(add_camera())


def test_csv_keeps_names_as_text(report, tmp_path):
    api.export_visibility(report, tmp_path / "report.CSV")
    seen, hidden = csv.DictReader((tmp_path / "report.CSV").read_text().splitlines())
    assert (seen["object"], int(seen["pixels"])) == ("'=HYPERLINK(1)", report.visible[0].pixels)
    assert (hidden["reason"], hidden["blocker"], hidden["x0"]) == ("blocked", "'=HYPERLINK(1)", "")


def test_json_and_coco_over_frames(report, tmp_path):
    timeline = api.visible_frames(frames=[3, 4])
    api.export_visibility(timeline, tmp_path / "report.json")
    api.export_visibility(timeline, tmp_path / "boxes.coco.json")
    plain, coco = (json.loads((tmp_path / name).read_text()) for name in ("report.json", "boxes.coco.json"))
    assert (plain["seen"], plain["never_seen"]) == ({"=HYPERLINK(1)": [3, 4]}, ["Hidden"])
    left, top, right, bottom = report.visible[0].box
    assert [(image["file_name"], image["width"]) for image in coco["images"]] == [("0003.png", 640), ("0004.png", 640)]
    assert [(box["image_id"], box["bbox"]) for box in coco["annotations"]] == [
        (number, [left, top, right - left, bottom - top]) for number in (1, 2)
    ]
    assert {"id": coco["annotations"][0]["category_id"], "name": "=HYPERLINK(1)"} in coco["categories"]


def test_a_cone_has_no_boxes_to_export(scene, report, tmp_path):
    with pytest.raises(api.SightlineError, match="COCO"):
        api.export_visibility(api.visible(scene.camera, cone=api.Cone(90, 20)), tmp_path / "boxes.json", format="coco")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("exact", [False, True])
def test_a_panoramas_boxes_are_exported(scene, tmp_path, exact):
    add_box("Box", (0, 0, 0))
    report = api.visible(add_camera(type="PANO", panorama_type="EQUIRECTANGULAR"), exact=exact)
    api.export_visibility(report, tmp_path / "report.json")
    (sighting,) = json.loads((tmp_path / "report.json").read_text())["frames"][0]["sightings"]
    assert sighting["box"] == [315, 174, 325, 186]
