"""Textures meshes with a photo, as thrown from its camera."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from .. import settings
from ..meshes import new_material, new_mesh, replace_mesh
from ..objects import add_object, check_editable, current_scene, if_in_scene
from .board import board_corner, board_frame, solved_camera
from .source import stored_photo

_PHOTO, _LENS = "Photo", "Lens"


def project_photo(obj: Object, meshes: Sequence[Any]) -> list[Object]:
    """With no meshes, onto the board. A mesh keeps its own materials, behind the object's."""
    for target in meshes:
        if target.type != "MESH":
            raise SightlineError(f'"{target.name}" is not a mesh: convert it, or leave it out')
        check_editable(target if target.material_slots else target.data)
    for data in (obj, current_scene(), *meshes):
        check_editable(data)
    stored_photo(obj).check()
    photo = settings.photo(obj)
    if not meshes:
        corner = board_corner(obj)
        if corner is None:
            raise SightlineError("The photo has no board: mark its corners, or select a mesh to project onto")
        photo.board_mesh = ground_mesh(obj, if_in_scene(photo.board_mesh), "Board", np.zeros(2), corner)
        meshes = [photo.board_mesh]
    if photo.material is None or not _is_projection(photo.material, obj):
        photo.material = _new_projection(obj)
    update_projection(obj)
    for target in meshes:
        if not target.material_slots:
            target.data.materials.append(None)
        for slot in target.material_slots:
            slot.link = "OBJECT"
            slot.material = photo.material
    return list(meshes)


def update_projection(obj: Object) -> None:
    photo = settings.photo(obj)
    if photo.material is not None and _is_projection(photo.material, obj):
        nodes, camera = photo.material.node_tree.nodes, solved_camera(obj)
        (width, height), focal, (x, y) = camera.size, camera.lens.focal[0], camera.lens.center
        nodes[_PHOTO].image = photo.backdrop
        # The camera looks along -Z, so dividing by z has turned both axes round.
        nodes[_LENS].inputs["Scale"].default_value = (-focal / width, -focal / height, 0)
        nodes[_LENS].inputs["Location"].default_value = (x / width, 1 - y / height, 0)


def ground_mesh(obj: Object, existing: Object | None, name: str, low: Array, high: Array, role: str = "NONE") -> Object:
    """A rectangle on a photo's ground that faces upward."""
    (left, front), (right, back) = np.minimum(low, high), np.maximum(low, high)
    corners = np.array([(left, front, 0), (right, front, 0), (right, back, 0), (left, back, 0)])
    mesh = new_mesh(name, corners, np.arange(4)[None])
    ground = existing or add_object(name, mesh, role)
    replace_mesh(ground, mesh)
    ground.matrix_world = Matrix(board_frame(obj).tolist())
    return ground


def _is_projection(material: Any, obj: Object) -> bool:
    nodes = material.node_tree.nodes
    return _PHOTO in nodes and _LENS in nodes and any(getattr(node, "object", None) == obj for node in nodes)


def _new_projection(obj: Object) -> Material:
    """The perspective is worked out for each shaded point; projected UVs would bend it across large faces."""
    material = new_material(f"{obj.name} Projection")
    tree: Any = material.node_tree
    tree.nodes.clear()
    kinds = ("TexCoord", "SeparateXYZ", "VectorMath", "Mapping", "TexImage", "Emission", "OutputMaterial")
    nodes = [tree.nodes.new(f"ShaderNode{kind}") for kind in kinds]
    place, parts, divide, lens, image, emission, output = nodes
    for index, node in enumerate(nodes):
        node.location = (280 * index, 0)
    place.object, divide.operation, image.extension = obj, "DIVIDE", "EXTEND"
    lens.name, image.name = _LENS, _PHOTO
    tree.links.new(place.outputs["Object"], parts.inputs[0])
    tree.links.new(place.outputs["Object"], divide.inputs[0])
    tree.links.new(parts.outputs["Z"], divide.inputs[1])
    for source, target in ((divide, lens), (lens, image), (image, emission), (emission, output)):
        tree.links.new(source.outputs[0], target.inputs[0])
    tree.nodes.active = image
    return material
