"""How one object looks at the scene."""

import math
from collections.abc import Sequence
from typing import Literal

from bpy.types import Collection, PropertyGroup

from . import properties as props
from .changes import Topic, announce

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
_look_again = announce(Topic.OBSERVER)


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
    targets: Collection | None = props.Pointer(
        name="Targets",
        description="What to look for, or none for all that renders",
        type=Collection,
        update=_look_again,
    )
    obstacles: Collection | None = props.Pointer(
        name="Obstacles",
        description="What blocks the view, or none for all that renders. Leave glass out of it",
        type=Collection,
        update=_look_again,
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
