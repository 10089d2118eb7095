"""Datasets, as pycocotools, supervision and OpenCV read them, against Cycles and Blender's projection."""

import gc
import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import bpy
import numpy as np
import pytest
import supervision
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from blender_tests.truth.materials import add_card, glass
from blender_tests.truth.render import number_objects, overlap, pass_image
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, blender_pixels, census
from blender_tests.truth.views import table_view
from sightline import api
from sightline.api.datasets import DatasetExportRequest, DatasetRequest, run_dataset_export
from sightline.cli import main
from sightline.core.rays.pixel_runs import IndexRuns, Runs
from sightline.formats.datasets import coco, run_lengths
from sightline.scene.datasets.pictures import save_index


@pytest.fixture
def street(scene):
    """A car that drives behind a post and a pane and out of the picture, and two people."""
    scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = 160, 90, 4
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    add_floor(30, location=(0, 0, -1))
    car = add_box("Car", (-1.5, 0, 0), (2, 1, 0.8))
    wheels = [add_box("Wheel", (x, -0.5, -0.6), (0.2, 0.2, 0.5), parent=car) for x in (-0.3, 0.3)]
    for frame, x in ((1, -1.5), (4, 3.3)):
        car.location.x = x
        car.keyframe_insert("location", frame=frame)
    people = [add_box(name, (x, 2, 0), (0.5, 0.5, 2)) for name, x in (("Ann", -3), ("Bo", 1))]
    add_box("Post", (-0.7, -2, 0), (0.2, 0.2, 3))
    add_card("Pane", glass(), (0, -4, 0))
    add_camera((0, -10, 2))
    scene.frame_set(1)
    return {"person": add_collection("People", *people), "bike": [], "car": add_collection("Cars", car, wheels[0])}


def read(folder):
    return COCO(folder / "annotations.json")


def by_name(found, image_id=1):
    return {each["name"]: each for each in found.imgToAnns[image_id]}


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("region", ["whole", "border", "cropped"])
def test_coco_masks_and_boxes_are_those_of_cycles(street, scene, tmp_path, region):
    render = scene.render
    render.use_border, render.use_crop_to_border = region != "whole", region == "cropped"
    render.border_min_x, render.border_max_y = 0.1, 0.9
    exported = api.export_dataset(tmp_path, street)
    found = read(tmp_path)
    assert (exported.images, exported.labels) == (4, {"person": 8, "bike": 0, "car": 4})
    assert [(each.code, each.objects) for each in exported.warnings] == [("empty_class", ("bike",))]
    assert {each["id"]: each["name"] for each in found.cats.values()} == {1: "person", 2: "bike", 3: "car"}
    bpy.data.objects["Pane"].hide_render = True
    for index, name in enumerate(("Ann", "Bo", "Car"), start=1):
        for obj in (bpy.data.objects[name], *bpy.data.objects[name].children):
            obj.pass_index = index
    for frame in (1, 4):
        scene.frame_set(frame)
        rendered = pass_image(scene)
        for index, (name, each) in enumerate(by_name(found, frame).items(), start=1):
            assert overlap(found.annToMask(each) > 0, rendered == index) > 0.99, name
            assert each["bbox"] == coco_masks.toBbox(each["segmentation"]).tolist()
            assert each["area"] == coco_masks.area(each["segmentation"]) and each["category_id"] == (1, 1, 3)[index - 1]


def test_the_fraction_and_the_full_box_are_those_of_the_whole_car(street, scene, tmp_path):
    api.export_dataset(tmp_path / "as it is", street)
    api.export_dataset(tmp_path / "alone", street, ignore=[bpy.data.objects["Post"]])
    found, alone = read(tmp_path / "as it is"), read(tmp_path / "alone")
    car = by_name(found)["Car"]
    assert car["visible_fraction"] == pytest.approx(car["area"] / by_name(alone)["Car"]["area"], abs=1e-6)
    assert car["visible_fraction"] < 0.95 and car["full_bbox"] == by_name(alone)["Car"]["bbox"] and not car["cropped"]
    scene.frame_set(4)
    parts = [bpy.data.objects[name] for name in ("Car", "Wheel", "Wheel.001")]
    pixels = blender_pixels(
        scene.camera, [part.matrix_world @ each.co for part in parts for each in part.data.vertices]
    )
    car = by_name(found, 4)["Car"]
    assert car["cropped"] and car["full_bbox"] == pytest.approx([*pixels.min(axis=0), *np.ptp(pixels, axis=0)], abs=1)
    assert pixels[:, 0].max() > 170


@pytest.mark.parametrize("seed", range(6))
def test_run_lengths_are_those_of_pycocotools(seed):
    rng = np.random.default_rng(seed)
    block = rng.integers(1, 40, 2)
    picture = np.kron(rng.integers(0, seed + 1, rng.integers(1, 9, 2)), np.ones(block, dtype=int))
    height, width = picture.shape
    rows = np.arange(height) * width
    runs, values = IndexRuns(picture).cut(Runs(rows * 0, rows, rows + width))
    expected = [
        coco_masks.encode(np.asfortranarray(picture == value, np.uint8))["counts"].decode() for value in range(7)
    ]
    assert run_lengths.encode(runs._replace(owners=values), 7, (width, height)) == expected


def test_yolo_has_the_same_boxes_and_renders_under_blenders_names(street, scene, tmp_path):
    scene.render.filepath = str(tmp_path / "own" / "shot_###_left")
    scene.render.image_settings.file_format = "JPEG"
    classes = dict(zip(("on", 'naïve: "bike"', "12"), street.values()))
    api.export_dataset(tmp_path / "coco", classes)
    api.export_dataset(tmp_path / "yolo", classes, format="yolo", render=True)
    assert not (tmp_path / "own").exists() and scene.frame_current == 1
    bpy.ops.render.render(animation=True)
    found = read(tmp_path / "coco")
    names = [image["file_name"] for image in found.imgs.values()]
    assert names == sorted(files_in(tmp_path / "own")) == sorted(files_in(tmp_path / "yolo" / "images"))
    assert all(
        np.array_equal(Image.open(tmp_path / "own" / name), Image.open(tmp_path / "yolo" / "images" / name))
        for name in names
    )

    yolo = supervision.DetectionDataset.from_yolo(
        *(str(tmp_path / "yolo" / part) for part in ("images", "labels", "data.yaml"))
    )
    assert yolo.classes == list(classes)
    for path, _, detections in yolo:
        labels = found.imgToAnns[names.index(Path(path).name) + 1]
        assert (detections.class_id + 1).tolist() == [each["category_id"] for each in labels]
        boxes = np.array([each["bbox"] for each in labels])
        assert detections.xyxy == pytest.approx(np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), abs=1e-3)


def test_track_ids_last_through_frames_edits_and_exports(street, tmp_path):
    api.export_dataset(tmp_path / "first", street)
    street["person"].objects.link(add_box("Aa", (-2, -1, 0), (0.2, 0.2, 1)))
    bpy.data.objects.remove(bpy.data.objects["Ann"])
    api.export_dataset(tmp_path / "second", dict(reversed(street.items())), frames=[3])
    pairs = {
        (each["name"], each["track_id"]) for part in ("first", "second") for each in read(tmp_path / part).anns.values()
    }
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 4


def test_index_depth_and_cameras(street, scene, tmp_path):
    api.set_site_origin((500_000, 6_000_000, 40))
    scene.camera.data.shift_x = 0.1
    scene.camera.sightline_observer.use_resolution = True  # which a render ignores
    before = census(), bpy.data.scenes.keys()
    with api.Dataset(tmp_path, street, index=True, depth=True, cameras=True) as dataset:
        dataset.add(scene.camera, "rooms/a.png")
    assert (census(), bpy.data.scenes.keys()) == before
    found = read(tmp_path)
    index = np.array(Image.open(tmp_path / "index" / "rooms" / "a.png"))
    assert (index == sum(number * found.annToMask(each) for number, each in enumerate(found.imgToAnns[1], 1))).all()

    camera = json.loads((tmp_path / "cameras" / "rooms" / "a.json").read_text())
    pixel = np.array(camera["camera_matrix"]) @ (np.array(camera["world_to_camera"]) @ (500_001, 6_000_002, 41, 1))[:3]
    assert pixel[:2] / pixel[2] + 0.5 == pytest.approx(blender_pixels(scene.camera, (1, 2, 1))[0], abs=1e-3)
    image = bpy.data.images.load(str(tmp_path / "depth" / "rooms" / "a.exr"))
    depth = np.reshape(image.pixels, (90, 160, 4))[::-1, :, 0]
    bpy.data.objects["Pane"].hide_render = True
    rendered = pass_image(scene, depth=True)
    assert (
        np.median(np.abs(depth / np.maximum(rendered, 1e-9) - 1)[index > 0]) < 1e-5
        and (depth[rendered == 0] > 1e9).all()
    )


def test_every_number_of_an_index_image_survives(scene, tmp_path):
    numbers = np.arange(2**16).reshape(256, 256)
    save_index(tmp_path / "index.png", numbers)
    assert (np.array(Image.open(tmp_path / "index.png")) == numbers).all()


def test_a_photos_camera_is_labeled_at_the_size_that_renders(scene, photo, tmp_path):
    view = table_view(size=(320, 240))
    api.solve_camera(photo(view.size), view.corners, (2.74, 1.525))
    scene.render.resolution_percentage = 50
    box = add_box("Box", (1, 1, 0.3), (0.6, 0.6, 0.6))
    api.export_dataset(tmp_path / "set", {"box": [box]}, frames=[1])
    number_objects()
    found = read(tmp_path / "set")
    assert overlap(found.annToMask(found.anns[1]) > 0, pass_image(scene) == box.pass_index) > 0.98


def test_a_rider_of_another_class_is_no_part_of_the_car(street, scene, tmp_path):
    rider = add_box("Rider", (0, 0, 1), (0.2, 0.4, 1), parent=bpy.data.objects["Car"])
    street["person"].objects.link(rider)
    with api.Dataset(tmp_path, street, min_pixels=1) as dataset:
        labels = dataset.add(scene.camera).labels
    assert [(each.name, each.category) for each in labels] == [("Ann", 1), ("Bo", 1), ("Rider", 1), ("Car", 3)]
    with api.Dataset(tmp_path, street, min_pixels=labels[2].pixels + 1) as dataset:
        assert "Rider" not in [each.name for each in dataset.add(scene.camera).labels]


@pytest.mark.parametrize("gathered", ["People", "Cars"])
def test_an_empty_that_gathers_things_apart_is_named_and_one_that_holds_parts_is_not(street, tmp_path, gathered):
    del street["bike"]
    collection = bpy.data.collections[gathered]
    root = add("Root", collection=collection)
    inner = add("Inner", parent=root)
    bpy.context.view_layer.update()
    for obj in set(collection.objects) - {root}:
        place = obj.matrix_world.copy()
        obj.parent, obj.matrix_world = inner, place
    warnings = api.export_dataset(tmp_path, street, frames=[1]).warnings
    assert [(each.code, each.objects) for each in warnings] == (
        [("several_in_one", ("Root",))] if gathered == "People" else []
    )


def test_a_loop_may_add_and_remove_objects_and_its_memory_stays_level(street, scene, tmp_path):
    used = []
    with api.Dataset(tmp_path, street) as dataset:
        tracemalloc.start()
        for number in range(130):
            bike = add_box("Bike", (number / 50, -1, 1), (0.5, 0.5, 0.5))
            street["bike"][:] = [bike]
            dataset.add(scene.camera, f"{number}.png")
            bpy.data.batch_remove([bike, bike.data])
            if number in (29, 129):
                gc.collect()
                used.append(tracemalloc.get_traced_memory()[0])
                assert len(read(tmp_path).imgs) == number + 1
        tracemalloc.stop()
    assert used[1] - used[0] < 100 * 400  # a frame's labels alone take five times that
    lefts = [each["bbox"][0] for each in read(tmp_path).anns.values() if each["name"] == "Bike"]
    assert len(lefts) == 130 and lefts == sorted(lefts) and lefts[-1] > lefts[0] + 50


def test_pictures_of_one_frame_get_names_of_their_own(street, scene, tmp_path):
    del street["bike"]
    with api.Dataset(tmp_path, street) as dataset:
        assert [dataset.add(scene.camera).image for _ in range(3)] == ["0001.png", "0001_2.png", "0001_3.png"]
        with pytest.raises(api.SightlineError, match='already has a picture called "0001"'):
            dataset.add(scene.camera, "0001.JPG")
    assert [each.code for each in dataset.warnings] == ["name_taken"] and len(read(tmp_path).imgs) == 3
    with pytest.raises(api.SightlineError, match="is closed"):
        dataset.add(scene.camera)


@pytest.mark.parametrize("suffix", ["", ".png"])
def test_a_loop_that_renders_stills_itself_gets_their_names(street, scene, tmp_path, suffix):
    del street["bike"]
    with api.Dataset(tmp_path, street, format="yolo") as dataset:
        for number in range(2):
            scene.render.filepath = str(tmp_path / "images" / f"take{number}{suffix}")
            bpy.ops.render.render(write_still=True)
            assert dataset.add(scene.camera).path.is_file()
    assert dataset.warnings == () and sorted(files_in(tmp_path / "labels")) == ["take0.txt", "take1.txt"]


def test_an_empty_scene_and_no_frames_are_valid_datasets(scene, tmp_path):
    with api.Dataset(tmp_path, {"car": []}):
        pass
    assert (len(read(tmp_path).cats), len(read(tmp_path).imgs)) == (1, 0)
    api.export_dataset(tmp_path, {"car": []}, frames=[1], camera=add_camera(), index=True, depth=True)
    assert (len(read(tmp_path).imgs), len(read(tmp_path).anns)) == (1, 0)


def test_a_handler_that_varies_the_scene_runs_once_for_each_render(street, scene, tmp_path):
    frames = []
    bpy.app.handlers.frame_change_pre.append(lambda scene: frames.append(scene.frame_current))
    try:
        api.export_dataset(tmp_path, street, frames=[2, 3], render=True)
    finally:
        bpy.app.handlers.frame_change_pre.pop()
    assert frames == [2, 3, 1]


def test_frames_follow_camera_markers(street, scene, tmp_path):
    first = scene.camera
    for frame, camera in ((1, first), (3, add_camera((0, -10, 2), (0, -20, 2), "Away"))):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    api.export_dataset(tmp_path, street)
    assert [len(read(tmp_path).imgToAnns[frame]) for frame in (1, 2, 3, 4)] == [3, 3, 0, 0]
    scene.frame_set(3)
    with pytest.raises(api.SightlineError, match="markers choose the camera"):
        api.export_dataset(tmp_path, street, frames=[3], camera=first, render=True)


@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_merged_parts_are_the_same_as_one_run(street, tmp_path, format):
    options = {"format": format, "index": True, "cameras": True}
    whole = api.export_dataset(tmp_path / "whole", street, **options)
    for name, frames in (("early", [1, 2]), ("late", [3, 4])):
        api.export_dataset(tmp_path / name, street, frames=frames, **options)
    for folder in ("whole", "late"):
        (tmp_path / folder / "images").mkdir()
        (tmp_path / folder / "images" / "0003.png").write_bytes(b"rendered")
    assert main(["merge", str(tmp_path / "late"), str(tmp_path / "early"), "--out", str(tmp_path / "merged")]) == 0
    assert files_in(tmp_path / "merged") == files_in(tmp_path / "whole")
    assert api.merge_datasets(tmp_path / "merged", [tmp_path / "early", tmp_path / "late"]).labels == whole.labels


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("frames", '"0001.png" is in both'),
        ("classes", "has the classes"),
        ("format", "is YOLO"),
        ("missing", "is no dataset"),
        ("cut off", "not valid JSON"),
        ("outside", "is damaged"),
        ("NaN", "is damaged"),
        ("lost file", "does not exist"),
    ],
)
def test_parts_that_do_not_fit_are_refused_before_anything_is_written(street, tmp_path, fault, message):
    api.export_dataset(tmp_path / "a", street, frames=[1])
    classes = dict(reversed(street.items())) if fault == "classes" else street
    part = tmp_path / "b"
    if fault != "missing":
        api.export_dataset(
            part,
            classes,
            frames=[1 if fault == "frames" else 2],
            format="yolo" if fault == "format" else "coco",
            cameras=True,
        )
    if fault == "cut off":
        os.truncate(part / "annotations.json", 500)
    if fault == "NaN":
        (part / "annotations.json").write_text((part / "annotations.json").read_text().replace("false", "NaN"))
    if fault == "outside":
        (part / "sightline.jsonl").write_text((part / "sightline.jsonl").read_text().replace("cameras/", "../a/"))
    if fault == "lost file":
        (part / "cameras" / "0002.json").unlink()
    with pytest.raises(api.SightlineError, match=message):
        api.merge_datasets(tmp_path / "merged", [tmp_path / "a", part])
    assert not (tmp_path / "merged").exists()


@pytest.mark.parametrize(("lost_bytes", "images"), [(1, 2), (5, 1)])
def test_a_journal_that_lacks_its_end_keeps_its_whole_lines(street, tmp_path, lost_bytes, images):
    api.export_dataset(tmp_path / "part", street, frames=[1, 2])
    journal = tmp_path / "part" / "sightline.jsonl"
    journal.write_bytes(journal.read_bytes()[:-lost_bytes])
    assert api.merge_datasets(tmp_path / "merged", [tmp_path / "part"]).images == images


KILLED = """
import os, sys, bpy
from sightline import api
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.app.handlers.frame_change_post.append(lambda scene: scene.frame_current == 3 and os._exit(9))
api.export_dataset(sys.argv[2], [bpy.data.collections["Cars"]])
"""


def test_a_run_that_is_killed_leaves_the_frames_done(street, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "street.blend"))
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "street.blend", tmp_path / "set"]).returncode == 9
    found = read(tmp_path / "set")
    assert (len(found.imgs), len(found.anns)) == (2, 2)
    assert api.merge_datasets(tmp_path / "merged", [tmp_path / "set"]).images == 2


def test_a_frame_that_is_interrupted_as_it_is_written_leaves_no_trace(street, scene, tmp_path, monkeypatch):
    class Interrupted(bytes):
        def __add__(self, other):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), api.Dataset(tmp_path / "set", street, cameras=True) as dataset:
        dataset.add(scene.camera, "a.png")
        monkeypatch.setattr(coco, "_listed", lambda items, is_first: Interrupted(b"{"))
        dataset.add(scene.camera, "b.png")
    with api.Dataset(tmp_path / "one", street, cameras=True) as dataset:
        monkeypatch.undo()
        dataset.add(scene.camera, "a.png")
    assert files_in(tmp_path / "set") == files_in(tmp_path / "one")


def test_an_export_replaces_its_own_labels_and_keeps_all_else(street, tmp_path):
    del street["bike"]
    api.export_dataset(tmp_path, street, format="yolo", render=True, frames=[1, 2])
    (tmp_path / "labels" / "notes.md").write_text("Mine")
    exported = api.export_dataset(tmp_path, street, format="yolo", frames=[2])
    assert sorted(files_in(tmp_path / "labels")) == ["0002.txt", "notes.md"]
    assert [(each.code, each.endswith("images/0001.png")) for each in exported.warnings] == [("unlabeled_images", True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": {}}, "There are no classes"),
        ({"classes": {"car": "Cars"}}, "must be a list"),
        ({"classes": {"": []}}, "needs a name"),
        ({"classes": ["Cars"]}, "must be collections"),
        ({"classes": "twice"}, '"Car" is in both "car" and "vehicle"'),
        ({"format": "voc"}, "must be one of coco, yolo"),
        ({"min_pixels": 0.5}, "whole number"),
        ({"frames": [1, 1]}, "listed twice"),
        ({"folder": "foreign"}, "from another tool"),
        ({"folder": "foreign/annotations.json"}, "Cannot write"),
        ({"movie": True}, "saved as a movie"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(street, scene, tmp_path, options, message):
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign" / "annotations.json").write_text("{}")
    options = {"folder": "set", "classes": street} | options
    if options["classes"] == "twice":
        options["classes"] = street | {"vehicle": street["car"]}
    if options.pop("movie", False):
        if bpy.app.version >= (5, 0):
            scene.render.image_settings.media_type = "VIDEO"
        scene.render.image_settings.file_format = "FFMPEG"
    with pytest.raises(api.SightlineError, match=message):
        api.export_dataset(**options | {"folder": tmp_path / options["folder"]})
    assert [path.name for path in tmp_path.rglob("*")] == ["foreign", "annotations.json"]


def test_the_sidebar_and_the_command_write_the_same(extension, street, tmp_path, capsys):
    ops = bpy.ops.sightline
    for name in ("Cars", add_collection("Spare").name, "People"):
        ops.add_class(collection=name)
    ops.move_class(direction="UP")
    ops.move_class(direction="UP")
    extension.sightline.dataset.active_class = 2
    ops.remove_class()
    extension.sightline.dataset.folder, extension.sightline.dataset.render = "//sidebar", False
    with pytest.raises(RuntimeError, match="save it first"):
        ops.export_dataset()
    path = str(tmp_path / "street.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    ops.export_dataset()
    api.export_dataset(tmp_path / "api", [street["person"], street["car"]])
    assert main(["dataset", path, "--out", str(tmp_path / "stored")]) == 0
    assert main(["dataset", path, "--out", str(tmp_path / "given"), "--classes", "People", "Cars=Car"]) == 0
    assert "People  8\nCars    4\n4 frame(s) labeled" in capsys.readouterr().out
    for name in ("sidebar", "stored", "given"):
        assert files_in(tmp_path / name) == files_in(tmp_path / "api")


def test_another_format_says_that_it_replaces_the_labels(street, tmp_path):
    del street["bike"]
    for name, codes in (("coco", []), ("coco", []), ("yolo", ["name_taken"]), ("coco", ["name_taken"])):
        assert [each.code for each in api.export_dataset(tmp_path, street, frames=[1], format=name).warnings] == codes


@pytest.mark.parametrize("name", ["coco", "yolo"])
def test_a_stopped_export_tells_what_the_folder_holds(street, tmp_path, name):
    del street["bike"]
    api.export_dataset(tmp_path, street, format=name)
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "0004.png").touch()
    told = []
    request = DatasetExportRequest(dataset=DatasetRequest(folder=tmp_path, classes=street, format=name))
    work = run_dataset_export(request, stopped=told.append)
    while len((tmp_path / "sightline.jsonl").read_text().splitlines()) != 2:
        next(work)
    work.close()
    assert [(each.images, [warning.code for warning in each.warnings]) for each in told] == [(1, ["unlabeled_images"])]


def test_a_class_that_is_empty_on_only_some_frames_gets_no_warning(street, scene, tmp_path):
    with api.Dataset(tmp_path, street) as dataset:
        dataset.add(scene.camera, "none.png")
        street["bike"].append(add_box("Bike", (0, -50, 0), (1, 1, 1)))
        dataset.add(scene.camera, "behind.png")
    assert not dataset.warnings


def test_add_class_takes_the_active_collection_only_if_it_holds_a_surface(extension, street):
    layer = bpy.context.view_layer
    for collection in (add_collection("Rig", add("Pivot")), street["car"]):
        layer.active_layer_collection = layer.layer_collection.children[collection.name]
        bpy.ops.sightline.add_class()
    assert [each.collection for each in extension.sightline.dataset.classes] == [None, street["car"]]
