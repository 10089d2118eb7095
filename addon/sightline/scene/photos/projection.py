"""Textures meshes with a photo, as thrown from its camera."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from bpy.types import (
    Material,
    Mesh,
    Node,
    NodeSocketVector,
    Object,
    ShaderNodeMapping,
    ShaderNodeTexCoord,
    ShaderNodeTexImage,
    ShaderNodeVectorMath,
)

from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import length
from ..footage.playing import play
from ..meshes import new_material
from ..objects import as_array, check_editable, current_scene, world_matrix
from . import followers
from .match import Match
from .source import stored_photo

_NODE_SPACING = 280


class _Nodes(NamedTuple):
    lens: Node
    photo: ShaderNodeTexImage


def project_photo(match: Match, meshes: Sequence[Object]) -> list[Object]:
    """With no meshes, onto the board. A mesh keeps its own materials, behind the object's."""
    for target in meshes:
        if not isinstance(target.data, Mesh):
            raise SightlineError(f'"{target.name}" is not a mesh: convert it, or leave it out')
        check_editable(target if target.material_slots else target.data)
    for data in (match.object, current_scene(), *meshes):
        check_editable(data)
    stored_photo(match).check()
    if match.is_footage and match.solved_lens.is_distorted:
        raise SightlineError("A material cannot undistort footage: track it without Distortion, or use Rectify")
    record = match.record
    if not meshes:
        outline = followers.board_outline(match)
        if outline is None:
            raise SightlineError("The photo has no board: mark its corners, or select a mesh to project onto")
        record.board_mesh = followers.ground_mesh(match, record.board_mesh, "Board", outline, role="NONE")
        meshes = [record.board_mesh]
    if _own_nodes(match) is None:
        record.material = _new_projection(match.object)
    show_in_projection(match)
    update_projection(match)
    for target in meshes:
        if not target.material_slots:
            cast(Mesh, target.data).materials.append(None)
        for slot in target.material_slots:
            slot.link = "OBJECT"
            slot.material = record.material
    return list(meshes)


def show_in_projection(match: Match) -> None:
    """Give the material the match's backdrop."""
    if nodes := _own_nodes(match):
        nodes.photo.image = match.record.backdrop
        play(nodes.photo.image_user, match.object)


def update_projection(match: Match) -> None:
    """Give the material the lens that the camera has now. It writes only what is out of date."""
    nodes = _own_nodes(match)
    if nodes is None:
        return
    lens = match.camera.lens
    if not isinstance(lens, Perspective):
        return
    # Object coordinates have the camera's scale divided out. It looks along -Z, so dividing by z turns both axes round.
    scale = np.maximum(length(world_matrix(match.object)[:3, :3].T), 1e-30)
    focal = -np.divide(lens.pinhole.focal, match.size) * scale[:2] / scale[2]
    center_x, center_y = np.divide(lens.center, match.size)
    for name, value in (("Scale", (*focal, 0)), ("Location", (center_x, 1 - center_y, 0))):
        socket = cast(NodeSocketVector, nodes.lens.inputs[name])
        if not np.allclose(as_array(socket.default_value), value, rtol=1e-6, atol=1e-7):
            socket.default_value = value


def _own_nodes(match: Match) -> _Nodes | None:
    """The record's material is this match's if it looks from this camera. Its nodes are found by their links."""
    material = match.record.material
    if material is None or material.node_tree is None or material.library is not None:
        return None
    tree = material.node_tree
    if not any(isinstance(node, ShaderNodeTexCoord) and node.object == match.object for node in tree.nodes):
        return None
    # The user's own nodes may have such a link too, but were added later.
    for link in tree.links:
        if isinstance(link.from_node, ShaderNodeMapping) and isinstance(link.to_node, ShaderNodeTexImage):
            return _Nodes(link.from_node, link.to_node)
    return None


def _new_projection(camera: Object) -> Material:
    """The perspective is worked out for each shaded point; projected UVs would bend it across large faces."""
    material = new_material(f"{camera.name} Projection")
    tree = material.node_tree
    assert tree is not None
    tree.nodes.clear()
    kinds = ("TexCoord", "SeparateXYZ", "VectorMath", "Mapping", "TexImage", "Emission", "OutputMaterial")
    nodes = [tree.nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for index, node in enumerate(nodes):
        node.location = (_NODE_SPACING * index, 0)
    in_view, parts, divide, lens, photo, emission, output = nodes
    cast(ShaderNodeTexCoord, in_view).object = camera
    cast(ShaderNodeVectorMath, divide).operation = "DIVIDE"
    cast(ShaderNodeTexImage, photo).extension = "EXTEND"
    lens.name = "Lens"
    photo.name = "Photo"
    tree.links.new(in_view.outputs["Object"], parts.inputs[0])
    tree.links.new(in_view.outputs["Object"], divide.inputs[0])
    tree.links.new(parts.outputs["Z"], divide.inputs[1])
    for source, target in ((divide, lens), (lens, photo), (photo, emission), (emission, output)):
        tree.links.new(source.outputs[0], target.inputs[0])
    tree.nodes.active = photo
    return material
