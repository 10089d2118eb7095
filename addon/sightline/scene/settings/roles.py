"""What an object is to Sightline.

The role stands apart from the groups of settings, because reading a group creates it on the object that is looked at.
"""

from typing import Literal, TypeAlias, cast

from bpy.types import Object

Role: TypeAlias = Literal["NONE", "PHOTO", "MARKER", "RESULT", "MARKER_SET", "LABEL"]
MARKER_ROLES = ("MARKER", "MARKER_SET")
SURFACE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
ROLE = "sightline_role"
ROLES = (
    ("NONE", "None", "", 0),
    ("PHOTO", "Photo", "A camera with a photo", 1),
    ("MARKER", "Marker", "", 2),
    ("RESULT", "Result", "A map or a helper, which no query sees", 3),
    ("MARKER_SET", "Marker Set", "Points that are each a marker", 4),
    ("LABEL", "Label", "A glyph or a plate that a set's labels are made of", 5),
)


def role(obj: Object) -> Role:
    return cast(Role, getattr(obj, ROLE))


def set_role(obj: Object, role: Role) -> None:
    setattr(obj, ROLE, role)
