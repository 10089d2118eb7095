"""The generated scenes with glass and alpha maps. Masks are compared with Cycles, and datasets with masks."""

import bpy
import numpy as np
from pycocotools.coco import COCO

from blender_tests.generated import scenes
from blender_tests.generated.scene_parts import SWITCHES, Stage
from blender_tests.truth.materials import leaves, material
from blender_tests.truth.render import as_pass_indices, pass_image
from sightline import api
from sightline.scene import lifetime
from sightline.scene.surfaces.rendered import rendered_snapshot

_SHARE_OFF = 0.004  # of the picture: Cycles samples a little off each pixel's center, and an alpha map is all edges


def trial(seed, folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    lifetime.register()
    stage = Stage(np.random.default_rng(seed), folder)
    scenes.build(stage, finish=_give_materials)
    scene = bpy.context.scene
    if stage.chance(0.5):
        api.masks(scene.camera, see_through=True)
        stage.pick([*SWITCHES, *[_change_material] * 8])(stage)

    before = scenes.state()
    masks = api.masks(scene.camera, see_through=True)
    _check_dataset(stage, masks)
    assert scenes.state() == before, "asking left a trace"
    if masks.warnings:
        return "warned " + "; ".join(masks.warnings)
    found = as_pass_indices(masks)
    surfaces = rendered_snapshot()  # whose holdouts the `scenes` generator checks
    holdouts = [
        surfaces.entries[index].object.pass_index for index in np.flatnonzero(surfaces.blocks & ~surfaces.shows)
    ]
    scenes.render_active_layer()
    rendered = pass_image(scene)
    # The pass names a holdout even where the picture shows what is behind its holes.
    off = np.mean((found != rendered) & ~np.isin(rendered, holdouts))
    assert off <= _SHARE_OFF, f"{off:.2%} of the pixels differ"
    return "right"


def _some_material(stage):
    def cut_out(nodes):
        place = nodes.Mapping(nodes.TexCoord(out="UV"), stage.rng.random(3), (0, 0, stage.rng.random()), (0.5, 0.7, 1))
        image = leaves(stage.rng.integers(99))
        extension = stage.one_of(["REPEAT", "CLIP", "MIRROR", "EXTEND"])
        return nodes.clipped(nodes.TexImage(place, image=image, extension=extension, out="Alpha"))

    return material(stage.one_of([cut_out, cut_out, lambda nodes: nodes.clipped(0), lambda nodes: nodes.clipped(1)]))


def _give_materials(stage):
    for obj in stage.local_objects():
        for modifier in [each for each in obj.modifiers if each.type == "MIRROR" and not obj.override_library]:
            obj.modifiers.remove(modifier)  # it lays faces on faces, of which Cycles meets either
    for data in (*bpy.data.meshes, *bpy.data.curves, *bpy.data.metaballs):
        if data.library is None and data.override_library is None:
            for _ in range(stage.rng.integers(0, 3)):
                data.materials.append(_some_material(stage))
            if isinstance(data, bpy.types.Mesh) and data.polygons:
                data.polygons.foreach_set("material_index", stage.rng.integers(0, 2, len(data.polygons)).tolist())
                data.uv_layers.new().data.foreach_set("uv", stage.rng.random(2 * len(data.loops)).tolist())
                data.update()
    _change_material(stage)


def _change_material(stage):
    if obj := stage.one_of(obj for obj in stage.local_objects() if obj.material_slots and not obj.override_library):
        obj.material_slots[0].link = "OBJECT"
        obj.material_slots[0].material = _some_material(stage)


def _check_dataset(stage, masks):
    """With every object in one class, its masks together are all that shows, and none overlaps a solid other."""
    camera = bpy.context.scene.camera
    grouped = api.masks(camera, see_through=True, group=True)
    assert ((grouped.index > 0) == (masks.index > 0)).all() and (grouped.depth == masks.depth).all()
    everything = [obj for obj in bpy.data.objects if obj != camera]
    with api.Dataset(stage.folder / "set", {"thing": everything}, min_pixels=1) as dataset:
        dataset.add(camera)
    coco = COCO(stage.folder / "set" / "annotations.json")
    labeled = {each["name"]: each for each in coco.anns.values()}
    assert len({each["track_id"] for each in labeled.values()}) == len(coco.anns)
    for number, sighting in enumerate(grouped.sightings, start=1):
        shows = grouped.index == number
        if shows.any():
            mask = coco.annToMask(labeled[sighting.name]).astype(bool)
            assert mask[shows].all() and mask.sum() == sighting.pixels == labeled[sighting.name]["area"], sighting.name
