"""Every panel wide open, at the usual and at double interface scale. A fault in drawing prints a traceback."""

from pathlib import Path

import bpy

from .hands import installed


def steps(hands):
    with hands.in_view():
        bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored" / "first.blend"), load_ui=False)
    yield from hands.settle(5)
    panels = [cls for cls in installed("ui").CLASSES if issubclass(cls, bpy.types.Panel)]
    for cls in reversed(panels):
        bpy.utils.unregister_class(cls)
    scene = bpy.context.scene
    photo = scene.camera.sightline_photo
    photo.show_marks = photo.show_guides = True
    photo.use_known_lens = photo.use_principal_point = False
    photo.width, photo.length = 1.525, 2.74
    scene.frame_end = 3
    with hands.in_view():
        bpy.ops.sightline.check_frames()
        bpy.ops.sightline.check_visibility()
        bpy.ops.sightline.use_photo()
    bpy.context.window_manager.sightline.row = 0
    bpy.context.view_layer.objects.active = bpy.data.objects["M"]
    scene.camera.data.lens += 1
    scene.camera.location.z += 0.1
    bpy.data.objects["M"].sightline_version = 99
    for top in (cls for cls in panels if not getattr(cls, "bl_parent_id", "")):
        section = [cls for cls in panels if top.__name__ in (cls.__name__, getattr(cls, "bl_parent_id", ""))]
        for cls in section:
            cls.bl_options = set()
            bpy.utils.register_class(cls)
        if top is panels[0]:
            yield from hands.open_sidebar()
        for scale in (1, 2):
            bpy.context.preferences.view.ui_scale = scale
            yield from hands.shot(f"panel-{top.bl_label.lower()}-{scale}")
            assert hands.regions("UI")[0].active_panel_category == "Sightline"
        for cls in reversed(section):
            bpy.utils.unregister_class(cls)


def at_first(hands):
    """In the default file and layout, the whole tab shows, so that the wheel has nothing to scroll."""
    hands.space.show_region_ui = True
    yield from hands.settle(8)
    sidebar = hands.regions("UI")[0]
    sidebar.active_panel_category = "Sightline"
    yield from hands.shot("sidebar-at-first")
    assert not (yield from _scrolls(hands, sidebar))
    bpy.context.preferences.view.ui_scale = 1.5
    yield from hands.shot("sidebar-too-long")
    assert (yield from _scrolls(hands, sidebar))


def _scrolls(hands, sidebar):
    top = sidebar.view2d.region_to_view(0, 0)[1]
    yield from hands.move((sidebar.x + 20, sidebar.y + sidebar.height - 100))
    yield from hands.event("WHEELDOWNMOUSE", "PRESS")
    return abs(sidebar.view2d.region_to_view(0, 0)[1] - top) > 1
