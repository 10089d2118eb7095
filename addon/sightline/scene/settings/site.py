"""A scene's site origin. Use it through `scene.site`."""

import json
from typing import Any

import numpy as np
from bpy.types import PropertyGroup

from ...core.numerics.arrays import Array
from . import properties as props
from .coordinates import coordinate_field

_BLENDER_GIS_KEYS = ("crs x", "crs y")
_DESCRIPTION = "The map coordinate of Blender's origin, which is added to every point that Sightline gives"


def _read(site: "SiteSettings") -> Array:
    return site.exact_origin


def _write(site: "SiteSettings", point: Array) -> None:
    site.exact_origin = point


class SiteSettings(props.Declares, PropertyGroup):
    origin: str = props.String(options={"HIDDEN"})  # JSON, which keeps float64; empty until it is set
    x: str = coordinate_field(0, _DESCRIPTION, _read, _write)
    y: str = coordinate_field(1, _DESCRIPTION, _read, _write)
    z: str = coordinate_field(2, _DESCRIPTION, _read, _write)

    @property
    def has_origin(self) -> bool:
        return bool(self.origin) or self._blender_gis_origin is not None

    @property
    def exact_origin(self) -> Array:
        point = json.loads(self.origin) if self.origin else self._blender_gis_origin
        return np.zeros(3) if point is None else np.array(point, dtype=np.float64)

    @exact_origin.setter
    def exact_origin(self, point: Array) -> None:
        self.origin = json.dumps(point.tolist())

    @property
    def _blender_gis_origin(self) -> tuple[float, float, float] | None:
        scene: Any = self.id_data
        x, y = map(scene.get, _BLENDER_GIS_KEYS)
        return (x, y, 0) if isinstance(x, int | float) and isinstance(y, int | float) else None
