"""What a camera really sees, according to Cycles."""

import tempfile
from pathlib import Path

import bpy
import numpy as np


def rendered_pixels(scene):
    """The pixels that each object fills; an instance counts for the object that it copies.

    Every surface is opaque, and each pixel is sampled at its center. It changes the scene's render settings.
    """
    objects = list(bpy.data.objects)
    number_objects()
    counts = np.bincount(index_image(scene).ravel(), minlength=len(objects) + 1)[1:]
    return {obj.name: int(count) for obj, count in zip(objects, counts) if count}


def index_image(scene):
    """Each object's `pass_index`; row 0 is the top, and 0 is the sky."""
    scene.cycles.max_bounces, scene.cycles.filter_width = 0, 0.01
    scene.render.film_transparent, scene.render.use_compositing = True, False
    material = _index_material()
    for layer in scene.view_layers:
        layer.material_override = material
    return np.rint(render(scene)[..., 0]).astype(int)


def pass_image(scene, depth=False):
    """Cycles' own index pass, or its depth pass, with the materials as they are. A holdout gives 0."""
    scene.render.engine = "CYCLES"
    scene.cycles.max_bounces, scene.cycles.transparent_max_bounces, scene.cycles.filter_width = 0, 128, 0.01
    scene.render.film_transparent = scene.render.use_compositing = True
    layer = next(layer for layer in scene.view_layers if layer.use)
    layer.use_pass_object_index = layer.use_pass_z = True
    tree, output = _empty_compositor(scene)
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.scene, layers.layer = scene, layer.name
    math = "ShaderNodeMath" if bpy.app.version >= (5, 0) else "CompositorNodeMath"
    product, is_covered = tree.nodes.new(math), tree.nodes.new(math)
    product.operation, is_covered.operation = "MULTIPLY", "CEIL"
    tree.links.new(layers.outputs["Alpha"], is_covered.inputs[0])
    wanted = ("Depth",) if depth else ("IndexOB", "Object Index")
    tree.links.new(next(socket for socket in layers.outputs if socket.name in wanted), product.inputs[0])
    tree.links.new(is_covered.outputs[0], product.inputs[1])
    tree.links.new(product.outputs[0], output.inputs[0])
    values = render(scene)[..., 0]
    return values if depth else np.rint(values).astype(int)


def _empty_compositor(scene):
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        scene.node_tree.nodes.clear()
        return scene.node_tree, scene.node_tree.nodes.new("CompositorNodeComposite")
    if not compositor_trees(scene):
        tree = bpy.data.node_groups.new("Passes", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        scene.compositing_node_group = tree
    [tree] = compositor_trees(scene)
    tree.nodes.clear()
    return tree, tree.nodes.new("NodeGroupOutput")


def number_objects():
    for index, obj in enumerate(bpy.data.objects, start=1):
        obj.pass_index = index


def as_pass_indices(masks):
    return np.array([0, *(sighting.object.pass_index for sighting in masks.sightings)])[masks.index]


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def render(scene, samples=1, file_format="OPEN_EXR"):
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = (samples, False, False)
    scene.render.image_settings.file_format = file_format
    scene.render.image_settings.color_depth = "32" if file_format == "OPEN_EXR" else "8"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / f"render{scene.render.file_extension}")
        bpy.ops.render.render(write_still=True, scene=scene.name)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.empty((*image.size[:][::-1], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        bpy.data.images.remove(image)
    return pixels[::-1]


def compositor_trees(scene):
    """Those that a render runs through, in order."""
    if bpy.app.version >= (5, 3):
        return [effect.node_group for effect in scene.compositor_effects]
    tree = scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree
    return [] if tree is None else [tree]


def _index_material():
    material = bpy.data.materials.new("Index")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.clear()
    info, emission, output = (nodes.new(f"ShaderNode{kind}") for kind in ("ObjectInfo", "Emission", "OutputMaterial"))
    links.new(info.outputs["Object Index"], emission.inputs["Strength"])
    links.new(emission.outputs[0], output.inputs["Surface"])
    return material


def reported_pixels(report):
    """A report in the same form as `rendered_pixels`."""
    counts = {}
    for sighting in report.visible:
        counts[sighting.object.name] = counts.get(sighting.object.name, 0) + sighting.pixels
    return counts


def agreement(reported, rendered, rendered_twice):
    """The share found of objects of 4 px or more, the share reported that neither render has, and the
    median error in the pixels of objects of 100 px or more."""
    found = np.mean([name in reported for name, count in rendered.items() if count >= 4])
    absent = np.mean([name not in rendered and name not in rendered_twice for name in reported])
    errors = [abs(reported.get(name, 0) / count - 1) for name, count in rendered.items() if count >= 100]
    return float(found), float(absent), float(np.median(errors))
