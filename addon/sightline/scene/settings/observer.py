"""How one object looks at the scene."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from bpy.types import Collection, PropertyGroup

from . import properties as props
from .changes import Topic, announce
from .current import meters_per_unit

FORWARD_AXES = (
    ("X", "X", "", 0),
    ("Y", "Y", "", 1),
    ("Z", "Z", "", 2),
    ("-X", "-X", "", 3),
    ("-Y", "-Y", "", 4),
    ("-Z", "-Z", "", 5),
)
TESTS = (
    ("SURFACE", "Surface", "Seen if any part of it shows", 0),
    ("ORIGIN", "Origin", "Seen if one ray reaches its origin", 1),
)
SEE_THROUGH = "Look through glass, clear surfaces and the holes of alpha maps"
_look_again = announce(Topic.OBSERVER)


def _step_height(stored: Any) -> float:
    return float(stored.step_meters / meters_per_unit())


def _set_step_height(stored: Any, height: float) -> None:
    stored.step_meters = height * meters_per_unit()


class ObserverSettings(props.Declares, PropertyGroup):
    use_cone: bool = props.Bool(
        name="Cone", description="Look through a cone instead of the camera's frame", update=_look_again
    )
    angle: float = props.Float(
        name="Angle",
        description="The cone's full angle",
        default=math.pi / 2,
        min=0,
        max=math.tau,
        step=100,
        subtype="ANGLE",
        update=_look_again,
    )
    radius: float = props.Float(
        name="Radius", description="How far the cone reaches", default=10, min=1e-4, unit="LENGTH", update=_look_again
    )
    flat: bool = props.Bool(name="Flat", description="Ignore height, as on a map", update=_look_again)
    axis: Literal["X", "Y", "Z", "-X", "-Y", "-Z"] = props.Enum(
        name="Forward",
        description="The axis that the object looks along",
        items=FORWARD_AXES,
        default="Y",
        update=_look_again,
    )
    eye_height: float = props.Float(
        name="Eye Height", description="How far above its origin the cone starts", unit="LENGTH", update=_look_again
    )
    targets: Collection | None = props.Pointer(
        name="Targets",
        description="What to look for, or none for all that renders",
        type=Collection,
        update=_look_again,
    )
    obstacles: Collection | None = props.Pointer(
        name="Obstacles",
        description="What blocks the view, or none for all that renders",
        type=Collection,
        update=_look_again,
    )
    ignore: Collection | None = props.Pointer(
        name="Ignore", description="What is neither looked for nor in the way", type=Collection, update=_look_again
    )
    # Stored on every save, so that `scene.migrations` can tell the observers from before it.
    see_through: bool = props.Bool(
        name="See Through", description=SEE_THROUGH, default=True, update=_look_again, options=set()
    )
    group: bool = props.Bool(
        name="Group Parts",
        description="Take an object with its children, or an instance of a collection, as one target",
        update=_look_again,
        options=set(),
    )
    test: Literal["SURFACE", "ORIGIN"] = props.Enum(name="Test", items=TESTS, update=_look_again, options=set())
    exact: bool = props.Bool(
        name="Exact",
        description="Trace every pixel's own ray, however large the picture",
        update=_look_again,
        options=set(),
    )
    show_area: bool = props.Bool(
        name="View Area", description="Draw the area seen at eye level", update=announce(Topic.VIEW_AREA), options=set()
    )
    walk_speed: float = props.Float(
        name="Speed", description="How fast it walks", default=3, min=0, unit="VELOCITY", options=set()
    )
    body_radius: float = props.Float(
        name="Body Radius",
        description="How near it comes to obstacles",
        default=0.3,
        min=1e-4,
        unit="LENGTH",
        options=set(),
    )
    step_meters: float = props.Float(default=0.35, min=0, options={"HIDDEN"})  # a stair, but not a bench
    step_height: float = props.Float(
        name="Step Height",
        description="The highest thing that it steps onto or over",
        min=0,
        unit="LENGTH",
        get=_step_height,
        set=_set_step_height,
        options=set(),
    )
    use_resolution: bool = props.Bool(
        name="Own Resolution",
        description="In all of Sightline, use this resolution instead of the render's",
        options=set(),
    )
    resolution: Sequence[int] = props.IntVector(
        name="Resolution",
        description="The camera's width and height in pixels",
        size=2,
        default=(1920, 1080),
        min=1,
        subtype="XYZ",
        options=set(),
    )
