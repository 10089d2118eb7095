"""Set Up Composite, judged by what Cycles and the compositor then save."""

import os
import subprocess
import sys
from typing import NamedTuple

import bpy
import cv2
import numpy as np
import pytest
from PIL import Image

from blender_tests.truth.data import ROOT
from blender_tests.truth.render import compositor_trees, render
from blender_tests.truth.scenes import add, add_box, add_camera
from blender_tests.truth.views import View, table_view
from sightline import api
from sightline.scene import lifetime

SIZE = (96, 64)
HOVERING = (1.4, 0.7, 0.8)
UNDER_IT = (1.4, 0.7, 0)


class Shot(NamedTuple):
    camera: bpy.types.Object
    view: View
    pixels: np.ndarray


def shoot(folder, name="First", size=SIZE):
    """A matched photo of soft patches, whose colors follow from its name."""
    view = table_view(size=size)
    patches = np.random.default_rng(list(name.encode())).integers(60, 250, (4, 6, 3), dtype=np.uint8)
    pixels = cv2.resize(patches, size)
    Image.fromarray(pixels).save(folder / f"{name}.png")
    camera = api.solve_camera(folder / f"{name}.png", view.corners, view.board).camera
    camera.name = name
    return Shot(camera, view, pixels)


@pytest.fixture
def shot(scene, tmp_path):
    """Under a sun that stands straight above."""
    add("Sun", bpy.data.lights.new("Sun", "SUN"))
    return shoot(tmp_path)


def picture(samples=1):
    return np.rint(render(bpy.context.scene, samples, "PNG")[..., :3] * 255)


def error(found, shot):
    """The largest, in levels of 255."""
    return np.abs(found - shot.pixels).max()


def brightness(found, shot, point):
    """As a share of the photo's."""
    x, y = shot.view.project(point).astype(int)
    return found[y, x].sum() / shot.pixels[y, x].sum()


def counts():
    trees = compositor_trees(bpy.context.scene)
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.images, bpy.data.scenes, bpy.data.node_groups)
    return [len(kind) for kind in kinds], [(len(tree.nodes), len(tree.links)) for tree in trees]


def test_the_composite_keeps_the_photos_colors_and_adds_shadows(shot):
    api.set_up_composite(shot.camera)
    assert error(picture(), shot) <= 1
    add_box("Box", HOVERING, (0.5, 0.5, 0.1))
    before = counts()
    api.set_up_composite(shot.camera)
    assert counts() == before
    found = picture(16)
    assert brightness(found, shot, UNDER_IT) < 0.6 and np.abs(found - shot.pixels)[-8:].max() <= 2
    assert [one.name for one in api.visible(shot.camera).sightings] == ["Box"]


def users_tree(scene):
    """An empty one, and the kind of node that is its output."""
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        scene.node_tree.nodes.clear()
        return scene.node_tree, "CompositorNodeComposite"
    tree = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    if bpy.app.version < (5, 3):
        scene.compositing_node_group = tree
    else:
        tree.allow_usage_in_scene_compositor_effect = True
        scene.compositor_effects.new("Mine").node_group = tree
    return tree, "NodeGroupOutput"


def test_the_users_compositor_nodes_keep_working(scene, shot):
    tree, output_kind = users_tree(scene)
    layers, darken, output = map(tree.nodes.new, ("CompositorNodeRLayers", "CompositorNodeExposure", output_kind))
    darken.inputs["Exposure"].default_value = -20
    tree.links.new(layers.outputs[0], darken.inputs[0])
    tree.links.new(darken.outputs[0], output.inputs[0])
    add_box("Box", (1.4, 0.7, 0.25), (0.5,) * 3)
    api.set_up_composite(shot.camera, board_only=True)
    found = picture(4)
    assert brightness(found, shot, (1.4, 0.7, 0.5)) < 0.01 and np.abs(found - shot.pixels)[:4].max() <= 1


@pytest.mark.filterwarnings("error::DeprecationWarning:sightline")
def test_running_it_again_mends_what_has_come_undone(scene, shot):
    api.set_up_composite(shot.camera)
    (tree,) = compositor_trees(scene)
    for name in ("Sightline Photo", "Sightline Fit", "Sightline Cameras", "Sightline Over"):
        before = counts()
        tree.nodes.remove(tree.nodes[name])
        api.set_up_composite(shot.camera)
        assert error(picture(), shot) <= 1 and counts()[1] == before[1], name


# Color management


def grade(owner):
    owner.display_settings.display_device = "Display P3"
    view = owner.view_settings
    view.view_transform, view.look = "AgX", "AgX - Punchy"
    view.exposure, view.gamma = 1, 1.4
    view.use_curve_mapping = True
    view.curve_mapping.white_level = (0.5, 1, 1)
    if bpy.app.version >= (4, 3):
        view.use_white_balance, view.white_balance_temperature = True, 3200


@pytest.mark.parametrize("where", ["on the screen", "in the output's override"])
def test_no_grading_reaches_the_photo(scene, shot, where):
    if where == "on the screen":
        grade(scene)
    else:
        scene.render.image_settings.color_management = "OVERRIDE"
        grade(scene.render.image_settings)
    api.set_up_composite(shot.camera)
    assert error(picture(), shot) <= 1


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="a file has a working space from Blender 5 on")
def test_the_photo_comes_through_a_wide_working_space(shot):
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    api.set_up_composite(shot.camera)
    assert error(picture(), shot) <= 1


def test_a_photo_of_sixteen_bits_comes_through(scene, tmp_path):
    view = table_view(size=SIZE)
    pixels = cv2.resize(np.random.default_rng(1).integers(9000, 64000, (4, 6, 3), dtype=np.uint16), SIZE)
    cv2.imwrite(str(tmp_path / "deep.png"), pixels[..., ::-1])
    api.set_up_composite(api.solve_camera(tmp_path / "deep.png", view.corners, view.board).camera)
    assert np.abs(picture() - pixels / 257).max() <= 1


def under_configuration(configuration, check, folder):
    """Blender reads its color configuration once, as it starts."""
    script = f"import pathlib, sys, {__name__} as tests; tests.{check.__name__}(pathlib.Path(sys.argv[1]))"
    done = subprocess.run(
        [sys.executable, "-c", script, folder],
        env=os.environ | {"OCIO": str(configuration)},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def check_comes_through(shot, folder):
    api.set_up_composite(shot.camera)
    assert bpy.context.scene.display_settings.display_device == "sRGB - Display"  # so the configuration is in use
    picture()
    bpy.data.images["Render Result"].save_render(str(folder / "render.png"))
    assert error(cv2.imread(str(folder / "render.png"))[..., ::-1].astype(int), shot) <= 1


def check_aces(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    check_comes_through(shoot(folder), folder)


def test_the_photo_comes_through_aces(tmp_path):
    under_configuration("ocio://studio-config-latest", check_aces, tmp_path)


def check_first_aces(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    shot = shoot(folder)
    with pytest.raises(api.SightlineError, match='"ACEScct"'):
        api.set_up_composite(shot.camera)
    bpy.data.images["First.png"].colorspace_settings.name = "sRGB - Texture"
    check_comes_through(shot, folder)


def test_a_photo_that_blender_takes_for_a_log_picture_is_refused_until_it_has_its_color_space(tmp_path):
    under_configuration("ocio://cg-config-v1.0.0_aces-v1.3_ocio-v2.1", check_first_aces, tmp_path)


ONLY_A_GRADED_VIEW = """
ocio_profile_version: 2
roles: {default: Linear, scene_linear: Linear, data: Raw, default_byte: sRGB, default_float: Linear,
        color_picking: sRGB, texture_paint: sRGB, default_sequencer: sRGB}
displays:
  sRGB:
    - !<View> {name: Standard, colorspace: Graded}
colorspaces:
  - !<ColorSpace> {name: Linear}
  - !<ColorSpace> {name: Raw, isdata: true}
  - !<ColorSpace>
    name: sRGB
    to_scene_reference: !<ExponentWithLinearTransform> {gamma: 2.4, offset: 0.055}
  - !<ColorSpace>
    name: Graded
    to_scene_reference: !<ExponentTransform> {value: 1.5}
"""


def check_refused(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    shot = shoot(folder)
    scene = bpy.context.scene
    before = counts(), scene.render.engine, scene.render.film_transparent, scene.render.dither_intensity
    with pytest.raises(api.SightlineError, match="no view that leaves the colors"):
        api.set_up_composite(shot.camera)
    assert before == (counts(), scene.render.engine, scene.render.film_transparent, scene.render.dither_intensity)


def test_a_configuration_that_would_grade_the_photo_is_refused_with_nothing_changed(tmp_path):
    (tmp_path / "config.ocio").write_text(ONLY_A_GRADED_VIEW)
    under_configuration(tmp_path / "config.ocio", check_refused, tmp_path)


# Several cameras


def bind(*cameras):
    """One to a frame, from frame 1."""
    scene = bpy.context.scene
    for frame, camera in enumerate(cameras, start=1):
        scene.timeline_markers.new(camera.name, frame=frame).camera = camera
    scene.frame_end = len(cameras)


def film(folder, samples=1):
    """Render Animation."""
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.render.filepath = str(folder / "frame#")
    bpy.ops.render.render(animation=True)
    return [np.array(Image.open(folder / f"frame{frame + 1}.png"), dtype=int) for frame in range(scene.frame_end)]


@pytest.mark.parametrize("is_bound_first", [False, True])
def test_cameras_on_timeline_markers_each_render_over_their_own_photo(scene, shot, tmp_path, is_bound_first):
    second = shoot(tmp_path, "Second")
    plain = add_camera((0, -5, 2))
    if is_bound_first:
        bind(shot.camera, second.camera, plain)
    api.set_up_composite(shot.camera)
    if not is_bound_first:
        bind(shot.camera, second.camera, plain)
    frames = film(tmp_path)
    assert error(frames[0][..., :3], shot) <= 1 and error(frames[1][..., :3], second) <= 1
    assert not frames[2][..., 3].any()
    scene.frame_set(2)
    assert error(picture(), second) <= 1


def test_each_shot_has_its_own_photo_and_catcher_where_sightline_is_not_installed(scene, shot, tmp_path):
    """The second match stands 0.4 m above the first, so its catcher would cut the first's shadow short."""
    second = shoot(tmp_path, "Second")
    second.camera.location.z += 0.4
    for each in (shot, second):
        api.set_up_composite(each.camera)
    add_box("Box", (1.4, 0.7, 1.2), (0.4, 0.4, 0.02))
    bind(shot.camera, second.camera)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "film.blend"))
    lifetime.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "film.blend"), use_scripts=False)
    for frame, each in zip(film(tmp_path, samples=8), (shot, second)):
        found = frame[..., :3]
        assert brightness(found, each, UNDER_IT) < 0.6 and np.abs(found - each.pixels)[-8:].max() <= 2
        assert brightness(found, each, (1.4, 0.7, 0.4)) > 0.9


def test_a_bound_photo_of_another_shape_lines_up_with_its_camera(scene, shot, tmp_path):
    """Blender fits the longer sides to each other, so a square photo loses its top and bottom."""
    square = shoot(tmp_path, "Square", size=(96, 96))
    api.set_up_composite(shot.camera)
    bind(shot.camera, square.camera)
    found = film(tmp_path)[1][..., :3]
    assert np.abs(found - square.pixels[16:-16]).max() <= 3


def test_a_render_of_another_size_shows_the_whole_photo(scene, shot):
    api.set_up_composite(shot.camera)
    scene.render.resolution_percentage = 50
    assert np.abs(picture() - cv2.resize(shot.pixels, (48, 32))).mean() < 2.5  # Blender 4.2 takes the nearest pixel


def test_unbinding_and_deleting_a_camera_leave_a_plain_composite(scene, shot, tmp_path):
    second = shoot(tmp_path, "Second")
    api.set_up_composite(second.camera)
    catcher = api.set_up_composite(shot.camera)
    bind(shot.camera, second.camera)
    film(tmp_path)
    scene.timeline_markers.clear()
    bpy.data.objects.remove(second.camera)
    scene.camera = shot.camera
    assert error(picture(), shot) <= 1
    assert not catcher.hide_render and not (catcher.animation_data and catcher.animation_data.drivers)


def test_a_copy_of_the_scene_renders_over_its_own_cameras_photo(scene, shot, tmp_path):
    """From Blender 5 on the two share their nodes."""
    second = shoot(tmp_path, "Second")
    api.set_up_composite(shot.camera)
    copy = scene.copy()
    copy.camera = second.camera
    assert error(np.rint(render(copy, 1, "PNG")[..., :3] * 255), second) <= 2
    assert error(picture(), shot) <= 1


def test_a_retouched_photo_stays_when_a_camera_is_bound(scene, shot, tmp_path):
    second = shoot(tmp_path, "Second")
    api.set_up_composite(shot.camera)
    retouched = Shot(shot.camera, shot.view, 255 - shot.pixels)
    Image.fromarray(retouched.pixels).save(tmp_path / "retouched.png")
    compositor_trees(scene)[0].nodes["Sightline Photo"].image = bpy.data.images.load(str(tmp_path / "retouched.png"))
    bind(shot.camera, second.camera)
    frames = film(tmp_path)
    assert error(frames[0][..., :3], retouched) <= 1 and error(frames[1][..., :3], second) <= 1


def test_a_duplicated_camera_gets_its_own_catcher_and_the_original_keeps_its_shadows(scene, shot, tmp_path):
    catcher = api.set_up_composite(shot.camera, board_only=True)
    twin = shot.camera.copy()
    scene.collection.objects.link(twin)
    twin.location.x += 10
    assert api.set_up_composite(twin, board_only=True) != catcher
    for shift in (0, 10):
        add_box("Box", np.add(HOVERING, (shift, 0, 0)), (0.5, 0.5, 0.1))
    bind(shot.camera, twin)
    for frame in film(tmp_path, samples=8):
        assert brightness(frame[..., :3], shot, UNDER_IT) < 0.6


def test_a_box_around_the_camera_is_named_and_a_room_with_the_photo_on_it_is_not(scene, shot):
    box = add_box("Cube", shot.view.eye, (1, 2, 3), rotation_euler=(0, 0, 1))
    add_box("Beside", (1, 1, 0.2), (0.4,) * 3)
    (warning,) = api.check_composite(shot.camera)
    assert (warning.code, warning.objects) == ("observer_inside", ("First", "Cube"))
    api.project_photo(shot.camera, [box])
    assert api.check_composite(shot.camera) == ()
