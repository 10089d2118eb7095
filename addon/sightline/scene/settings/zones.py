"""What makes an object a zone. It stands apart from the groups of settings, as the role does."""

from bpy.types import Object

from . import properties as props

ZONE_DENSITY = "sightline_zone_density"


def declaration() -> object:
    return props.Float(
        name="Required px/m",
        description="The pixels per meter that all the open floor in this zone needs, or zero if it is no zone",
        min=0,
        step=100,
        precision=1,
        options=set(),
    )


def zone_density(obj: Object) -> float:
    return float(getattr(obj, ZONE_DENSITY))


def set_zone_density(obj: Object, density: float) -> None:
    setattr(obj, ZONE_DENSITY, density)
