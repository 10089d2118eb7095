"""How one object looks at the scene."""

import math

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntVectorProperty, PointerProperty
from bpy.types import Collection, PropertyGroup

from ...core.cone import AXES
from .changes import announce

TESTS = (
    ("SURFACE", "Surface", "Seen if any part of it shows", 0),
    ("ORIGIN", "Origin", "Seen if one ray reaches its origin", 1),
)
_look_again = announce("observer")


class ObserverSettings(PropertyGroup):
    use_cone: BoolProperty(
        name="Cone", description="Look through a cone instead of the camera's frame", update=_look_again
    )
    angle: FloatProperty(
        name="Angle",
        description="The cone's full angle",
        default=math.pi / 2,
        min=0,
        max=math.tau,
        step=100,
        subtype="ANGLE",
        update=_look_again,
    )
    radius: FloatProperty(
        name="Radius", description="How far the cone reaches", default=10, min=1e-4, unit="LENGTH", update=_look_again
    )
    flat: BoolProperty(name="Flat", description="Ignore height, as on a map", update=_look_again)
    axis: EnumProperty(
        name="Forward",
        description="The axis that the object looks along",
        items=[(axis, axis, "", number) for number, axis in enumerate(AXES)],
        default="Y",
        update=_look_again,
    )
    targets: PointerProperty(
        name="Targets",
        description="What to look for, or none for all that renders",
        type=Collection,
        update=_look_again,
    )
    obstacles: PointerProperty(
        name="Obstacles",
        description="What blocks the view, or none for all that renders. Leave glass out of it",
        type=Collection,
        update=_look_again,
    )
    test: EnumProperty(name="Test", items=TESTS, update=_look_again, options=set())
    exact: BoolProperty(
        name="Exact",
        description="Trace every pixel's own ray, however large the picture",
        update=_look_again,
        options=set(),
    )
    show_area: BoolProperty(
        name="View Area", description="Draw the area seen at eye level", update=announce("view area"), options=set()
    )
    walk_speed: FloatProperty(
        name="Speed", description="How fast it walks", default=3, min=0, unit="VELOCITY", options=set()
    )
    body_radius: FloatProperty(
        name="Body Radius",
        description="How near it comes to obstacles",
        default=0.3,
        min=1e-4,
        unit="LENGTH",
        options=set(),
    )
    use_resolution: BoolProperty(
        name="Own Resolution", description="In coverage, use this resolution instead of the render's", options=set()
    )
    resolution: IntVectorProperty(
        name="Resolution",
        description="The camera's width and height in pixels",
        size=2,
        default=(1920, 1080),
        min=1,
        subtype="XYZ",
        options=set(),
    )
