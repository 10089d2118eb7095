"""The constraints and the one driver that size, turn and hide a marker.

A Copy Scale constraint raises its rig's scale of e to a driven power. One driver so sets all three axes, which
is a third of the work, and the marker's own location stays free to be read, dragged and keyframed.
"""

import math
from typing import Any

from bpy.types import Object

from .drivers import drive, props

SIZE = "size"
HIDDEN_POWER = -20
_SIZER, _TURNER = "Sightline Size", "Sightline Turn"
_DEPTH = "(a*x+b*y+c*z+d)"
_W = f"pow({_DEPTH},p)"
# How far outside the picture the anchor is, in pixels times w.
_OUTSIDE = f"max(abs(e*x+f*y+g*z+h)-u*{_W},abs(i*x+j*y+k*z+l)-v*{_W})"


def size_marker(obj: Any, rig: Object, sizing: str, radius: float, margin: float | None) -> None:
    """`radius` is the farthest that the model reaches from its anchor; a margin of None is the scene's."""
    constraint = obj.constraints.get(_SIZER) or _constraint(obj, "COPY_SCALE", _SIZER)
    constraint.target = rig
    constraint.driver_remove("power")
    view: Any = rig.parent
    rows = dict(zip("abcdefghijkl", (f"{row}{index}" for row in "DXY" for index in range(4))))
    # Reading variables is most of the cost, so the scene's margin comes already added to the picture's size.
    extent = {"u": "kept_x", "v": "kept_y"} if margin is None else {"u": "half_x", "v": "half_y"}
    variables = props(rig, **rows) | props(view, p="perspective", F="focal", **extent) | props(obj, s=SIZE)
    variables |= props(rig, P="reference") if sizing == "PERSPECTIVE" else {}
    driver = drive(constraint, "power", _expression(sizing, radius, f"{margin or 0:.4g}"), variables)
    for name in "xyz":
        variable = driver.variables.new()
        variable.name, variable.type = name, "TRANSFORMS"
        target = variable.targets[0]
        # Read before constraints, or the marker would depend on itself.
        target.id, target.transform_type, target.transform_space = (obj, f"LOC_{name.upper()}", "TRANSFORM_SPACE")


def _expression(sizing: str, radius: float, margin: str) -> str:
    """The logarithm of the scale, in the 255 characters that a driver can hold."""
    if sizing == "WORLD":
        return f"log(s) if s>0 and {_OUTSIDE}<{margin}*{_W}+s*F*{radius:.4g} else {HIDDEN_POWER}"
    pixels = "s" if sizing == "SCREEN" else f"s*P/{_DEPTH}"
    shown = f"min(s,{_DEPTH})>0 and {_OUTSIDE}<({margin}+{pixels}*{radius:.4g})*{_W}"
    return f"log({pixels}*{_W}/F) if {shown} else {HIDDEN_POWER}"


def turn_marker(obj: Any, rig: Object, orientation: str) -> None:
    if _TURNER in obj.constraints:
        obj.constraints.remove(obj.constraints[_TURNER])
    obj.delta_rotation_euler = (-math.pi / 2 if orientation == "FLAT" else 0, 0, 0)
    if orientation == "CAMERA":
        _constraint(obj, "COPY_ROTATION", _TURNER).target = rig
    else:
        # Even with no limits, this takes out the shear that a stretched ground would pass on.
        limit = _constraint(obj, "LIMIT_ROTATION", _TURNER)
        limit.use_limit_x = limit.use_limit_y = orientation == "UPRIGHT"


def copy_sizing(obj: Any, sized: Any) -> None:
    obj.delta_rotation_euler = sized.delta_rotation_euler
    for constraint in sized.constraints:
        obj.constraints.copy(constraint)
    variables = (
        obj.animation_data_create().drivers.from_existing(src_driver=sized.animation_data.drivers[0]).driver.variables
    )
    for name in "sxyz":
        variables[name].targets[0].id = obj


def is_hidden(scale: Any) -> Any:
    return scale < 2 * math.exp(HIDDEN_POWER)


def _constraint(obj: Any, kind: str, name: str) -> Any:
    constraint = obj.constraints.new(kind)
    constraint.name, constraint.show_expanded = name, False
    return constraint
