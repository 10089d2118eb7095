"""Saves a .blend, and records what this release reads from it. Run it on the oldest Blender:

    python -m blender_tests.stored.make NAME [full|edited|surveyed|finished|several|watched|planned|mapped|everything]

The full file uses the settings of every job, the edited one holds matches as a user leaves them, the surveyed one
a match on a map, the finished one an automatic match with its light, the next photos that are tied together,
beside tracked footage, the watched one guards, glass and a dataset, the planned one two storeys with a zone, and the
mapped one marker sets on a map. The last kind has all of those in one scene. A file that exists is kept, and so is a
record: every later release must open the one and agree with the other.
"""

import json
import sys
import tempfile
from pathlib import Path

import bpy
import cv2
import numpy as np
from PIL import Image

import sightline
from blender_tests.stored.results import results
from blender_tests.stored.values import declarations, stored_values
from blender_tests.truth.drawings import RUG, WINDOW, draw_room, room_view
from blender_tests.truth.footage import BOARD, Faults, drawn_frames, hand_held, save_movie
from blender_tests.truth.fspy import project_bytes, project_state
from blender_tests.truth.groups import Board, solve_on, spots, ties_of, views_around
from blender_tests.truth.materials import add_card, glass
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor
from blender_tests.truth.views import cluttered_photo, table_view
from sightline import api
from sightline.scene.settings.changes import silently

VIEW = table_view(size=(160, 120))


def assign(group, /, **values):
    for name, value in values.items():
        setattr(group, name, value)


def add_photo(path):
    exif = Image.Exif()
    exif[0x0112], exif.get_ifd(0x8769)[0xA405] = 3, 35
    Image.fromarray(cv2.flip(cluttered_photo(VIEW, np.random.default_rng(0), 0, things=0), -1)).save(path, exif=exif)
    lines, points = {"z": VIEW.lines("z", [(0, 1.5, 0)])}, [(VIEW.project((1, 1, 0.5)), (1, 1, 0.5))]
    span = (*VIEW.corners[:2], 2.74)
    options = {"lines": lines, "points": points, "known_length": span, "lens": "free", "distortion": True, "snap": True}
    camera = api.solve_camera(path, VIEW.corners, VIEW.board, **options).camera
    photo = camera.sightline_photo
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[1])
    bpy.ops.sightline.measure(a=VIEW.project((1, 1, 0)), b=VIEW.project((1, 1, 0.5)), vertical=True)
    bpy.ops.sightline.add_mark(kind="X", pixels=VIEW.corners.ravel())
    api.set_up_composite(camera, board_only=True)
    api.project_photo(camera)
    with silently():
        assign(photo, use_focal=True, use_principal_point=True, use_known_lens=True, known_lens=photo.solved_lens)
        assign(photo, problem="A mark is missing", warnings="Look twice", show_marks=False, show_guides=False)
        photo.anchor = add("Anchor")
    return camera


def full(folder):
    camera, scene = add_photo(folder / "photo.jpg"), bpy.context.scene
    floor, box = add_floor(4, location=(1, 1, -0.1)), add_box("Box", (1.5, 1, 0.25), (0.5,) * 3)
    floors, boxes = add_collection("Floors", floor), add_collection("Boxes", box)
    watcher = add_camera((4, -2, 3), (1, 1, 0), "Watcher")
    watching = {
        "use_cone": True,
        "angle": 1.0,
        "radius": 7,
        "flat": True,
        "axis": "-X",
        "test": "ORIGIN",
        "exact": True,
    }
    assign(watcher.sightline_observer, **watching, targets=boxes, obstacles=floors, show_area=True, walk_speed=2)
    assign(watcher.sightline_observer, body_radius=0.2, use_resolution=True, resolution=(800, 600))
    scene.camera = camera

    api.add_marker((0.5, 0.5, 0), size=20, label="Pin")
    style = {"sizing": "perspective", "orientation": "normal", "color": (0, 0.5, 1), "render_label": True, "margin": 5}
    api.add_marker(
        (2, 0, 0.2), size=9, model=box, ground=floor, label="M", **style
    ).object.sightline_marker.problem = "None"
    stored = scene.sightline
    assign(stored, observer=watcher, show_sight_lines=False, marker_margin=9, show_labels=False)
    assign(stored.ground, source="OBJECT", object=floor, photo=camera, use_surfaces=True, move="CURSOR")
    assign(stored.ground, rest_on="ORIGIN", align=True, copy=True, grid=0.5)
    assign(stored.coverage, floor=floor, floors=floors, cameras=add_collection("Cameras", watcher), obstacles=boxes)
    assign(stored.coverage, cell=0.5, height=0.3, color_by="COUNT", thresholds=(10, 20, 30, 40))
    api.add_heat_map(api.coverage([watcher], floor, cell=0.5, height=0.3))


def edited(folder):
    def solve(name, *marks, **options):
        Image.new("RGB", VIEW.size, "teal").save(folder / f"{name}.png")
        return api.solve_camera(folder / f"{name}.png", *marks, **options).camera

    scene, rng = bpy.context.scene, np.random.default_rng(0)
    points = rng.uniform(0, (2.74, 1.5, 0.9), (30, 3))
    pixels = VIEW.project(points) + rng.normal(0, 0.2, (30, 2))
    pixels[1:22:3] += rng.uniform(20, 40, (7, 2))
    solve("Points", points=zip(pixels, points))
    starts = [(0, 0, 0), (2.5, 1.5, 0)]
    solve("Lines", lines={axis: VIEW.lines(axis, starts) for axis in "xy"}, origin=VIEW.corners[0])
    solve("Level", VIEW.corners, VIEW.board, lens="level")
    (folder / "Project.fspy").write_bytes(project_bytes(project_state(VIEW), VIEW.size))
    api.import_fspy(folder / "Project.fspy")

    moved = solve("Moved", VIEW.corners, VIEW.board)
    moved.location.z += 0.5
    moved.rotation_euler.z += 0.2
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[2])
    api.set_up_composite(moved, board_only=True)
    api.project_photo(moved)
    assign(scene.sightline.ground, source="PHOTO", photo=moved)
    api.add_marker(api.pick(moved, (80, 60)).location, size=20, label="Pin")


def surveyed(folder):
    scene = bpy.context.scene
    api.set_site_origin((642700, 8304300, 1100))
    Image.new("RGB", VIEW.size, "teal").save(folder / "Site.png")
    lens = {
        "camera_matrix": (VIEW.matrix * [[1], [1.002], [1]]).tolist(),
        "dist_coeffs": [-0.02, 0.01, 1e-4, 2e-4, 0.01],
    }
    (folder / "lens.json").write_text(json.dumps(lens | {"image_size": VIEW.size}))
    places = np.concatenate([VIEW.corners_3d, [(1, 1, 0.5), (2, 0.5, 0.3)]])
    site = np.array((642735.807, 8304292.119, 1182.2))
    points = zip(VIEW.project(places), places + site)
    camera = api.solve_camera(folder / "Site.png", points=points, known_lens=folder / "lens.json").camera
    (folder / "more.csv").write_text("id,x,y,z\nGCP7,642737.5,8304293.25,1182.2")
    api.import_known_points(camera, folder / "more.csv")
    camera.sightline_photo.marks[0].is_on_ground = True
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[2])
    api.set_up_composite(camera)
    api.add_marker(places[1] + site, size=20, label="Pin")
    scene.sightline.ground.source = "WORLD"
    api.add_marker(site + np.array((30_000.001, 0, 0)), label="Far")


def finished(folder):
    view = room_view((200, 150), distortion=(-0.05, 0))
    camera = api.match_photo(draw_room(folder / "Room.png", view), camera_height=1.45).camera
    photo = camera.sightline_photo
    bpy.context.scene.render.resolution_percentage = 50
    lens = {"camera_matrix": view.matrix.tolist(), "dist_coeffs": [-0.05, 0, 0, 0, 0], "image_size": view.size}
    (folder / "lens.json").write_text(json.dumps(lens))
    bpy.ops.sightline.import_lens(filepath=str(folder / "lens.json"))
    bpy.ops.sightline.add_mark(kind="CORNER", pixels=view.project(WINDOW).ravel(), board="WALL")
    for kind, points in (("ORIGIN", [(1, 2, 0)]), ("HEIGHT", [(0.7, 2, 0), (0.7, 2, 2)]), ("LENGTH", RUG[::2])):
        bpy.ops.sightline.add_mark(kind=kind, pixels=np.resize(view.project(points), 8))
    assign(photo.marks[-2], length=2)
    assign(photo.marks[-1], along="X", length=2)
    bpy.ops.sightline.add_mark(kind="POINT", pixels=[50] * 8)
    bpy.ops.sightline.measure(a=view.project(WINDOW[0]), b=view.project(WINDOW[2]), on_wall=True)
    api.set_up_composite(camera, board_only=True, match_light=True, distort=True)
    api.add_sun(camera, *view.project([(0, 0, 0), (0, 0, 1), (0.5, 0, 0)]))
    api.add_marker((0, -1, 0), size=20, label="Pin")
    api.use_photo(camera)


def several(folder):
    """The footage is not kept, since Blender cannot pack it."""
    views = hand_held(6, size=(320, 180), sweep=0.4)
    frames = drawn_frames(views, faults=Faults(covered=range(5, 6)))
    shot = api.track_board(save_movie(folder / "Shot.mp4", frames), views[0].corners, BOARD).camera
    api.correct_track(shot, views[3].corners, frame=4)
    bpy.context.scene.frame_set(3)
    bpy.ops.sightline.measure(a=views[2].corners[0], b=views[2].corners[2])
    api.add_sun(shot, *views[2].project([(0, 0, 0), (0, 0, 0.2), (0.1, 0, 0)]))
    shot.sightline_photo.footage.show_errors = False
    shot.sightline_photo.image.filepath_raw = shot.sightline_photo.footage.clip.filepath = "//Shot.mp4"

    rng = np.random.default_rng(0)
    views = views_around(2, rng, lens_mm=28, size=VIEW.size)
    Image.new("RGB", VIEW.size, "teal").save(folder / "Tied.png")
    boards = (Board(), Board((1.5, 1.0), (1.2, -0.9, 0), (0, 0, 0.6)))
    cameras = [solve_on(folder / "Tied.png", view, board) for view, board in zip(views, boards)]
    ties = ties_of(cameras, views, [*spots(8, rng, on_ground=1), *Board().corners])
    api.solve_together(cameras, ties=ties, same_lens=True)
    group = cameras[0].sightline_photo.group
    group.ties[0].is_on_ground = True
    assign(group, active_tie=2, other_tie=5)
    bpy.ops.sightline.measure(a=views[1].project(boards[1].corners[0]), b=views[1].project(boards[1].corners[1]))
    api.locate(ties[1], marker=True, label="Pin")


def watched(folder):
    Image.new("RGB", VIEW.size, "teal").save(folder / "Yard.png")
    camera = api.solve_camera(folder / "Yard.png", VIEW.corners, (2.74, 1.525)).camera
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[2])
    api.add_marker((0, 0, 0), size=20, label="Pin")
    floor = add_floor(6)
    loot = add_collection("Loot", add_box("Crate", (1, 1, 0.25), (0.5, 0.5, 0.5)))
    pane = add_card("Pane", glass(), (1, 0, 0.5), (1, 1))
    api.set_see_through(pane.active_material, False)
    api.set_see_through(add_box("Smoke", (2, 1, 0.25), (0.5, 0.5, 0.5)), True)
    guard = add("Guard", location=(1, -2, 0))
    assign(guard.sightline_observer, eye_height=0.4, step_height=0.5, group=True, ignore=add_collection("Props"))
    camera.sightline_observer.see_through = False
    stored = bpy.context.scene.sightline
    stored.show_masks = stored.coverage.see_through = True
    guards = add_collection("Guards", guard)
    assign(stored.guards, collection=guards, show=False, targets=loot, floor=floor, height=0.3, cell=0.5)
    for name in ("Guards", "Loot"):
        bpy.ops.sightline.add_class(collection=name)
    assign(stored.dataset, folder="//labels", format="YOLO", see_through=False, min_pixels=4)
    assign(stored.dataset, render=False, index=True, depth=True, cameras=True)


def planned(folder):
    Image.new("RGB", VIEW.size, "teal").save(folder / "Shop.png")
    api.solve_camera(folder / "Shop.png", VIEW.corners, VIEW.board)
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[2])
    api.add_marker((0, 0, 0), size=20, label="Pin")
    floors = add_collection("Floors", add_floor(6), add_floor(6, location=(0, 0, 4)))
    add_box("Till", (1, 1, 0.5), (1.1, 1.1, 1))
    cameras = add_collection(
        "Cameras",
        api.add_camera((-2.9, -2.8, 2.7), (0, 0, 0), resolution=(1920, 1080), focal_mm=2.8, sensor='1/2.8"'),
        api.add_camera((0.1, 0.2, 6.7), (0.1, 0.2, 4), resolution=(2000, 2000), fov_deg=360, name="Dome"),
    )
    api.add_zone((-1, -1, 0), (0, 0, 0), density=200, name="Door")
    stored = bpy.context.scene.sightline.coverage
    assign(stored, floors=floors, cameras=cameras, cell=0.5, required_density=125, required_count=2)
    assign(stored, edition="2025", thresholds_2025=(20, 40, 80, 125, 250, 500, 900), use_levels=True, levels=(-1, 5))
    bpy.ops.sightline.coverage()
    assign(stored, storey=1, live=True)


def mapped(folder):
    Image.new("RGB", VIEW.size, "teal").save(folder / "Table.png")
    api.solve_camera(folder / "Table.png", VIEW.corners, VIEW.board)
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[2])
    bpy.context.scene.frame_end = 30
    known = [((47, 8), (0, 0, 0)), ((47.1, 8.2), (2.5, 1.5, 0))]
    api.georeference(None, known, projection="utm")
    api.georeference(add_floor(6, name="Map", location=(0, 0, 0.1)), known)
    rows = "name,lat,lon,alt,color,size,shape,priority\nInn,47.02,8.05,,teal,9,flag,2\nMühle,47.02,8.06,900,red,7,pin,1"
    (folder / "places.csv").write_text(rows, encoding="utf-8")
    font = bpy.data.fonts.load("<builtin>")
    api.import_markers(folder / "places.csv", surfaces=True, render_label=True, font=font)
    pins = api.import_marker_set(folder / "places.csv", surfaces=True, render_label=True, font=font, label_size=8)
    assign(pins.object.sightline_marker_set, label_color=(1, 1, 0), plate_color=(0, 0, 0.2), labels_in_front=False)
    api.add_marker_set([(2, 1), (2.5, 1)], size=0.2, sizing="world", name="Posts")
    api.declutter_labels()


def everything(folder):
    """Each job leaves the scene's ground and frame its own way."""
    scene = bpy.context.scene
    for build in (several, edited, finished, watched, planned, mapped, full, surveyed):
        scene.sightline.ground.property_unset("source")
        scene.sightline.coverage.property_unset("live")
        build(folder)
    scene.sightline.coverage.live = True


def save(path, build):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        for image in bpy.data.images:
            if not image.packed_file and image.source != "MOVIE":
                image.pack()
                image.filepath_raw = image.packed_files[0].filepath = f"//{image.name}"
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(folder) / "numbered.blend"), copy=True)  # which sets versions
    # Written as a library, it holds no screens and no paths of the machine that made it.
    bpy.data.libraries.write(str(path), {bpy.context.scene}, compress=True)


def record(path):
    bpy.ops.wm.open_mainfile(filepath=str(path.with_suffix(".blend")))
    sections = []
    for name, table in (("declarations", declarations()), ("values", stored_values()), ("results", results())):
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items()]
        sections.append(f'"{name}": {{\n' + ",\n".join(lines) + "\n}")
    path.write_text("{" + ",\n".join(sections) + "}\n")


def main(name, kind="full"):
    sightline.register()
    path = Path(__file__).with_name(f"{name}.blend")
    if not path.exists():
        builds = (full, edited, surveyed, finished, several, watched, planned, mapped, everything)
        save(path, {build.__name__: build for build in builds}[kind])
    if not path.with_suffix(".json").exists():
        record(path.with_suffix(".json"))


if __name__ == "__main__":
    main(*sys.argv[1:])
