"""What the user says of an object's or a material's opacity, in place of what its nodes do."""

from bpy.types import ID, Context

OPACITY = "sightline_opacity"
OPACITIES = (
    ("AUTO", "Automatic", "As its material's nodes say", 0),
    ("OPAQUE", "Opaque", "It blocks the view, like frosted glass", 1),
    ("CLEAR", "See Through", "It blocks nothing", 2),
)
_VALUES = {"AUTO": None, "OPAQUE": 1.0, "CLEAR": 0.0}


def forced_opacity(data: ID | None) -> float | None:
    return _VALUES.get(getattr(data, OPACITY))


def force_opacity(data: ID, see_through: bool | None) -> None:
    setattr(data, OPACITY, {None: "AUTO", False: "OPAQUE", True: "CLEAR"}[see_through])


def tell_depsgraph(data: ID, _context: Context) -> None:
    data.update_tag()
