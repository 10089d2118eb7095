"""Units of length, by the names that other tools' files give them."""

import re
from enum import StrEnum, auto
from typing import Any

from ..core.jobs import inputs


class Unit(StrEnum):
    MILLIMETERS = auto()
    CENTIMETERS = auto()
    METERS = auto()
    KILOMETERS = auto()
    INCHES = auto()
    FEET = auto()
    SURVEY_FEET = auto()
    YARDS = auto()
    MILES = auto()

    @property
    def meters(self) -> float:
        return _UNITS[self][0]

    @classmethod
    def named(cls, name: str) -> "Unit | None":
        """By its name or its symbol, in any letter case."""
        letters = re.sub(r"[\W_]", "", name.casefold())
        return next((unit for unit, (_, spellings) in _UNITS.items() if re.fullmatch(spellings, letters)), None)


def checked_unit(value: Any, label: str) -> Unit:
    unit = Unit.named(value) if isinstance(value, str) else None
    return unit or Unit(inputs.choice(value, list(Unit), label))


_UNITS = {
    Unit.MILLIMETERS: (0.001, "mm|millimet(er|re)s?"),
    Unit.CENTIMETERS: (0.01, "cm|centimet(er|re)s?"),
    Unit.METERS: (1.0, "m|met(er|re)s?"),
    Unit.KILOMETERS: (1000.0, "km|kilomet(er|re)s?"),
    Unit.INCHES: (0.0254, "in|inch(es)?"),
    Unit.FEET: (0.3048, "(i|intl?|international)?(ft|feet|foot)"),
    Unit.SURVEY_FEET: (1200 / 3937, "(s|us|(us)?survey)(ft|feet|foot)|(ft|feet|foot)us"),
    Unit.YARDS: (0.9144, "yd|yards?"),
    Unit.MILES: (1609.344, "mi|miles?"),
}
