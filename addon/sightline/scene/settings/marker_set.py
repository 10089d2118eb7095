"""What only a marker set has: the look of its labels, and views of its points' attributes, which store nothing."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from bpy.types import Object, PropertyGroup

from ...core.markers.style import DEFAULT_LABEL_SIZE
from . import properties as props
from .changes import Topic, announce
from .marker import SHAPES, StoredShape
from .roles import role

_restyle = announce(Topic.MARKER_LOOK)
_WHOSE = "of the selected points in Edit Mode, and otherwise of all"


def _view_of(column: str, otherwise: object) -> dict[str, Any]:
    """The keywords of a property that shows the active point's value, and sets that of the chosen points."""

    def access() -> Any:
        # Not at the top: a property's callback that leads to the bpy module makes the 4.2 wheel crash at exit.
        from ..markers.sets import chosen_points

        return chosen_points

    def get(group: PropertyGroup) -> Any:
        # Blender reads this of every library override as it saves, and crashes if it raises.
        obj = cast(Object, group.id_data)
        return access().shown_value(obj, column) if role(obj) == "MARKER_SET" else otherwise

    def set_(group: PropertyGroup, value: Any) -> None:
        obj = cast(Object, group.id_data)
        if role(obj) == "MARKER_SET":
            access().set_chosen(obj, column, value)

    callbacks: dict[str, Callable[..., Any]] = {"get": get, "set": set_, "update": _restyle}
    return {**callbacks, "options": set()}


class MarkerSetSettings(props.Declares, PropertyGroup):
    label: str = props.String(name="Label", description=f"The label {_WHOSE}", **_view_of("label", ""))
    shape: StoredShape = props.Enum(
        name="Shape", description=f"The shape {_WHOSE}", items=SHAPES, **_view_of("shape", 0)
    )
    color: Sequence[float] = props.FloatVector(
        name="Color", description=f"The color {_WHOSE}", subtype="COLOR", min=0, max=1, **_view_of("color", (0, 0, 0))
    )
    size: float = props.Float(name="Size", description=f"The size {_WHOSE}", min=0, step=100, **_view_of("size", 0))
    priority: float = props.Float(
        name="Priority",
        description="Of two labels that overlap, the one with the higher priority stays",
        step=100,
        **_view_of("priority", 0),
    )

    label_size: float = props.Float(
        name="Size",
        description="The font size of the labels, in pixels of the render",
        default=DEFAULT_LABEL_SIZE,
        min=1,
        step=100,
        precision=0,
        subtype="PIXEL",
        update=_restyle,
        options=set(),
    )
    label_color: Sequence[float] = props.FloatVector(
        name="Text", subtype="COLOR", min=0, max=1, default=(1, 1, 1), update=_restyle, options=set()
    )
    plate_color: Sequence[float] = props.FloatVector(
        name="Plate", subtype="COLOR", min=0, max=1, default=(0.015, 0.015, 0.02), update=_restyle, options=set()
    )
    labels_in_front: bool = props.Bool(
        name="In Front",
        description="Bring labels toward the camera, clear of slopes and markers. Turn off for depth of field",
        default=True,
        update=_restyle,
        options=set(),
    )
    has_world_sizes: bool = props.Bool()  # whether the points' sizes are lengths, as of the last change of sizing
