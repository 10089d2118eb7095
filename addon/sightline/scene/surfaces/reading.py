"""Reads a depsgraph's objects and instances into a snapshot."""

from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Mesh, Object

from ...core.markers.points import point_name
from ...core.numerics.arrays import Array, length
from ...core.rays.geometry import Geometry, Shape
from .. import settings
from ..markers.sets.points import drawn_labels
from ..objects import as_array, current_scene, view_layer
from ..settings.roles import MARKER_ROLES, SURFACE_TYPES
from .caster import Caster
from .caveats import METABALL_LEFT_OUT, Caveats
from .finishes import Finish, FinishReader
from .layer_flags import LayerFlags
from .render_graph import has_moved_bodies, rendered_layer, users_object
from .shapes import shape_of_mesh, shape_of_object
from .snapshot import UNUSED_LEVEL, Instance, Snapshot

# A matrix whose volume is less than this share of the cube of its longest axis has no inverse worth the name.
_FLATTENED = 1e-12
_ID_LEVELS = 8

# Before this, Cycles ignores the Holdout of an object in a background scene.
_BACKDROP_HOLDS_OUT = bpy.app.version >= (5, 0)


class _Flags(NamedTuple):
    """One instance's entries in the snapshot's masks."""

    blocks: bool
    shows: bool
    is_marker: bool
    is_result: bool


_IGNORED = _Flags(blocks=False, shows=False, is_marker=False, is_result=True)  # no query sees a result


def take_snapshot(depsgraph: Depsgraph, known_shapes: dict[int, Shape | None]) -> Snapshot:
    """`known_shapes` holds those of objects that have not changed, by session id, and gains the others'."""
    reader = _Reader(depsgraph, known_shapes)
    for index, listed in enumerate(depsgraph.object_instances):
        reader.read(listed, index)
    if depsgraph.mode == "VIEWPORT":
        reader.read_hidden()
    return reader.snapshot()


def _matrices_and_ids(depsgraph: Depsgraph) -> tuple[Array, Array]:
    """Of all that it lists, at once. That is quicker than a loop, and right for the first copy too.

    Python's loop over the listing runs one entry ahead, by when Blender may have freed that copy's values.
    """
    listing = depsgraph.object_instances
    count = len(listing)
    matrices = np.empty((count, 4, 4), dtype=np.float32)
    ids = np.empty((count, _ID_LEVELS), dtype=np.int32)
    listing.foreach_get("matrix_world", matrices.ravel())
    listing.foreach_get("persistent_id", ids.ravel())
    return matrices.transpose(0, 2, 1), ids


class _Reader:
    def __init__(self, depsgraph: Depsgraph, known_shapes: dict[int, Shape | None]) -> None:
        self._depsgraph = depsgraph
        self._known_shapes = known_shapes
        self._caveats = Caveats()
        self._is_render = depsgraph.mode == "RENDER"
        layer = rendered_layer() if self._is_render else view_layer()
        self._layer = LayerFlags(layer)
        self._finish_reader = FinishReader(depsgraph, layer, self._caveats)
        self._places: dict[Object, Array] = {}
        self._backdrop = _objects_of_background_scenes()
        self._listed: set[Object] = set()
        self._listed_matrices, self._listed_ids = _matrices_and_ids(depsgraph)
        # Thousands of copies share these, so each is worked out once.
        self._shape_by_mesh: dict[int, Shape | None] = {}
        self._flags_by_source: dict[tuple[Object, Object | None, bool], _Flags] = {}
        self._labels: dict[Object, Array | None] = {}
        # For each instance.
        self._instances: list[Instance] = []
        self._shapes: list[Shape] = []
        self._flags: list[_Flags] = []
        self._matrices: list[Array] = []
        self._finishes: list[Finish | None] = []

    def read(self, listed: DepsgraphObjectInstance, index: int) -> None:
        """Keeps nothing of `listed`, which Blender reuses for the next instance."""
        evaluated = cast(Object, listed.object)
        obj = self._original(evaluated)
        if listed.is_instance:
            instancer = self._original(listed.parent)
        else:
            instancer = None
            self._listed.add(obj)

        matrix = self._listed_matrices[index]
        if evaluated.type != "MESH":
            if instancer is None:
                self._places[obj] = as_array(matrix[:3, 3])
            # Curves, text and metaballs come a second time, as a mesh that they instance.
            if listed.show_self and self._is_switched_on(instancer or obj):
                self._caveats.add_if_not_surface(evaluated.type, obj)
                if self._is_render and has_moved_bodies(current_scene()) and self._melts_with_instances(obj):
                    self._caveats.add(METABALL_LEFT_OUT, obj)
        elif instancer is None:
            shape = self._own_shape(obj, evaluated)
            self._add(Instance(obj), shape, evaluated, matrix, is_shown=listed.show_self)
        else:
            instance = _copy_or_own_surface(obj, instancer, tuple(self._listed_ids[index].tolist()))
            if obj == instancer and (labels := self._labels_of(obj)) is not None:
                instance = _as_point(instance, labels)
            self._add(instance, self._mesh_shape(evaluated), evaluated, matrix, is_shown=listed.show_self)

    def read_hidden(self) -> None:
        """The objects that are hidden by their eye, which the viewport evaluates but does not list."""
        for obj in sorted(self._layer.switched_on - self._listed, key=lambda obj: obj.name):
            evaluated = obj.evaluated_get(self._depsgraph)
            if obj.type in SURFACE_TYPES and obj.hide_get() and not obj.hide_viewport and evaluated.is_evaluated:
                matrix = as_array(evaluated.matrix_world)
                self._add(Instance(obj), shape_of_object(evaluated), evaluated, matrix, is_shown=True)

    def snapshot(self) -> Snapshot:
        # Children that instance their children give copies with the same id, of which Cycles keeps the last.
        last = {instance: index for index, instance in enumerate(self._instances)}
        kept = list(last.values())
        matrices = np.array(self._matrices, dtype=float).reshape(-1, 4, 4)[kept]
        flags = np.array(self._flags, dtype=bool).reshape(-1, len(_Flags._fields))[kept]
        is_broken = ~np.isfinite(matrices).all(axis=(1, 2))
        matrices[is_broken] = np.eye(4)
        flags[is_broken] = _IGNORED
        blocks, shows, is_marker, is_result = flags.T
        return Snapshot(
            entries=list(last),
            origins=matrices[:, :3, 3].copy(),
            caster=Caster(_geometry([self._shapes[index] for index in kept], matrices)),
            blocks=blocks,
            shows=shows,
            is_marker=is_marker,
            is_result=is_result,
            warnings=self._caveats.warnings(),
            finishes={number: finish for number, index in enumerate(kept) if (finish := self._finishes[index])},
            places=self._places,
        )

    def _labels_of(self, obj: Object) -> Array | None:
        """None unless it is a marker set."""
        if obj not in self._labels:
            is_set = settings.role(obj) == "MARKER_SET"
            self._labels[obj] = drawn_labels(obj, self._depsgraph) if is_set else None
        return self._labels[obj]

    def _original(self, evaluated: Object | None) -> Object:
        assert evaluated is not None
        original = cast(Object, evaluated.original)
        return users_object(original) if self._is_render else original

    def _own_shape(self, obj: Object, evaluated: Object) -> Shape | None:
        uid = obj.session_uid
        if uid not in self._known_shapes:
            self._known_shapes[uid] = self._mesh_shape(evaluated)
        return self._known_shapes[uid]

    def _mesh_shape(self, evaluated: Object) -> Shape | None:
        mesh = cast(Mesh, evaluated.data)
        address = mesh.as_pointer()
        if address not in self._shape_by_mesh:
            # In Edit Mode the evaluated mesh only wraps the one being edited, and has no triangles of its own.
            self._shape_by_mesh[address] = shape_of_object(evaluated) if mesh.is_editmode else shape_of_mesh(mesh)
        return self._shape_by_mesh[address]

    def _add(
        self, instance: Instance, shape: Shape | None, evaluated: Object, matrix: Array, *, is_shown: bool
    ) -> None:
        # An object with no faces is judged too, since it may carry hair.
        if instance.instancer is None:
            flags = self._judge(instance, evaluated, is_shown)
        else:
            source = (instance.object, instance.instancer, is_shown)
            if source not in self._flags_by_source:
                self._flags_by_source[source] = self._judge(instance, evaluated, is_shown)
            flags = self._flags_by_source[source]
        if shape is None:
            return
        self._instances.append(instance)
        self._shapes.append(shape)
        self._flags.append(flags)
        self._matrices.append(matrix)
        self._finishes.append(self._finish_reader.read(instance.object, instance.instancer, evaluated))

    def _judge(self, instance: Instance, evaluated: Object, is_shown: bool) -> _Flags:
        """By the flags that Cycles reads on what the depsgraph lists."""
        placer = instance.placer
        evaluated_placer = evaluated if instance.instancer is None else placer.evaluated_get(self._depsgraph)
        role = settings.role(placer)
        own_role = role if instance.instancer is None else settings.role(instance.object)
        is_holdout = (evaluated_placer.is_holdout and self._may_hold_out(placer)) or self._layer.is_holdout(placer)
        meets_camera_rays = (
            role != "RESULT"
            and self._is_switched_on(placer)
            and evaluated.visible_camera
            and evaluated_placer.visible_camera
            and (is_holdout or not self._layer.is_indirect_only(placer))
        )
        if meets_camera_rays:
            self._caveats.check(instance.object, evaluated)
        blocks = meets_camera_rays and is_shown
        is_label = own_role == "LABEL"  # which covers what is behind it, but is no target
        shows = blocks and not is_holdout and not is_label
        is_marker = role in MARKER_ROLES or is_label or own_role == "MARKER_SET"
        return _Flags(blocks, shows=shows, is_marker=is_marker, is_result=role == "RESULT")

    def _may_hold_out(self, placer: Object) -> bool:
        return _BACKDROP_HOLDS_OUT or placer in self._layer.switched_on or placer not in self._backdrop

    def _melts_with_instances(self, obj: Object) -> bool:
        """Whether it is a metaball with one of its family in an instanced collection."""
        if obj.type != "META":
            return False
        family = obj.name.partition(".")[0]
        instanced = {each.instance_collection for each in bpy.data.objects if each.instance_type == "COLLECTION"}
        members = (member for collection in filter(None, instanced) for member in collection.all_objects)
        return any(member.type == "META" and member.name.partition(".")[0] == family for member in members)

    def _is_switched_on(self, placer: Object) -> bool:
        if self._is_render:
            return True
        if _renders_only_as_instances(placer):
            return False
        return placer in self._layer.switched_on or (placer in self._backdrop and not placer.hide_render)


def _renders_only_as_instances(obj: Object) -> bool:
    """The child of a vertex or face instancer, which the viewport also shows where it stands."""
    return obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES") and obj.type != "META"


def _objects_of_background_scenes() -> set[Object]:
    objects: set[Object] = set()
    scene = current_scene()
    while scene.background_set is not None:
        scene = scene.background_set
        objects.update(scene.objects)
    return objects


def _copy_or_own_surface(obj: Object, instancer: Object, persistent_id: tuple[int, ...]) -> Instance:
    """The mesh that a curve, text or metaball instances is that object itself, and no copy."""
    is_nested = persistent_id[1] != UNUSED_LEVEL
    if instancer == obj and obj.type != "MESH" and not is_nested:
        return Instance(obj)
    return Instance(obj, instancer, persistent_id)


def _as_point(instance: Instance, labels: Array) -> Instance:
    """A set's nodes give each instance its point's index for an id."""
    index = instance.persistent_id[1]
    label = labels[index] if 0 <= index < len(labels) else ""
    return instance._replace(point_name=point_name(instance.object.name_full, label, index))


def _geometry(shapes: list[Shape], world_matrices: Array) -> Geometry:
    """From each instance's shape and matrix."""
    matrices = world_matrices.copy()
    axes = matrices[:, :3, :3]
    # A flattened instance has no inverse to take rays into it, so its transform is baked into a shape of its own.
    longest_axes = length(axes.transpose(0, 2, 1)).max(axis=1, initial=0)
    for index in np.flatnonzero(np.abs(np.linalg.det(axes)) <= _FLATTENED * longest_axes**3):
        shape = shapes[index]
        shapes[index] = Shape.of((shape.vertices + shape.middle) @ axes[index].T, shape.triangles)
        axes[index] = np.eye(3)

    distinct = list(dict.fromkeys(shapes))
    numbers = {shape: number for number, shape in enumerate(distinct)}
    shape_of = np.array([numbers[shape] for shape in shapes], dtype=int)
    # A shape's vertices lie about its middle, which the matrices must put back.
    middles = np.array([shape.middle for shape in distinct]).reshape(-1, 3)[shape_of]
    matrices[:, :3, 3] += np.einsum("nij,nj->ni", axes, middles)
    return Geometry(distinct, shape_of, matrices)
