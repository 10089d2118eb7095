"""Latitudes and longitudes as people write them: in decimal degrees, or in degrees, minutes and seconds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.jobs.errors import SightlineError

_LONGEST = 60  # letters; more is prose, on which the pattern would be slow
_PLAIN = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]\d\d?)?")
_NUMBER = r"\d+(?:[.,]\d+)?"
_SIDE = r"north|south|east|west|[nsewo]"
_ANGLE = re.compile(
    rf"""(?P<before>{_SIDE})?\s*(?P<sign>[-+−–])?\s*
    (?P<degrees>{_NUMBER}|[.,]\d+)
    (?:
        (?:\s*(?:[°º˚:d]|deg)\s*|[\s-]+)(?P<minutes>{_NUMBER})
        (?:
            (?:\s*['′’´:m]\s*|[\s-]+)(?P<seconds>{_NUMBER})\s*(?P<seconds_mark>["″”]|['′’´]{{2}}|(?<=\d)(?-i:s))?
            |\s*['′’´m]?
        )
        |\s*(?:[°º˚]|deg)?
    )
    \s*(?P<after>{_SIDE})?""",
    re.IGNORECASE | re.VERBOSE,
)
# Where a latitude ends and a longitude starts, from the surest sign to the least.
_PARTINGS = (r"\s*[;/]\s*", r",\s+", r"(?<=[NSEW])\s+", r"\s+(?=[NSEW])", r"\s+", ",")


class Angle(NamedTuple):
    degrees: float
    is_latitude: bool | None  # by its letter, where it has one


def read_angle(cell: str) -> Angle:
    """Raises a ValueError that says what is wrong with the cell."""
    text = cell.strip()
    if len(text) <= _LONGEST and _PLAIN.fullmatch(text):
        return Angle(float(text.replace(",", ".")), None)
    found = _ANGLE.fullmatch(text) if len(text) <= _LONGEST else None
    if found is None or (found["before"] and found["after"]):
        raise ValueError("is no angle such as 47.3769 or 47°22'37\"N" if text else "is empty")
    parts = [float(part.replace(",", ".")) for part in found.group("degrees", "minutes", "seconds") if part]
    if any(part > 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        raise ValueError("has more than 60 minutes or seconds, or decimals before them")

    side = (found["before"] or found["after"] or "")[:1].upper()
    if not side and found["seconds_mark"] == "s" and "m" not in text:
        side = "S"
    is_negative = found["sign"] not in (None, "+")
    if side == "O":
        raise ValueError("has an O, which is east in German and west in French and Spanish: write E or W")
    if is_negative and side in ("N", "E"):
        raise ValueError(f"has both a minus sign and an {side}: keep the one that is meant")
    degrees = sum(part / 60**index for index, part in enumerate(parts))
    return Angle(-degrees if is_negative or side in ("S", "W") else degrees, side in "NS" if side else None)


def is_angle(cell: str) -> bool:
    text = cell.strip()
    return len(text) <= _LONGEST and bool(_PLAIN.fullmatch(text) or _ANGLE.fullmatch(text))


def in_order(first: Angle, second: Angle) -> tuple[float, float]:
    """(latitude, longitude). Their letters count before their order."""
    if first.is_latitude is not None and first.is_latitude == second.is_latitude:
        raise ValueError(f"has two {'latitudes' if first.is_latitude else 'longitudes'}")
    if first.is_latitude is False or second.is_latitude:
        return second.degrees, first.degrees
    return first.degrees, second.degrees


def read_place(text: str, name: str) -> tuple[float, float]:
    """From one text, such as "47.3769, 8.5417"."""
    bare = text.strip(" ()")
    for parting in _PARTINGS if len(bare) <= 2 * _LONGEST else ():
        parts = re.split(parting, bare)
        if len(parts) == 2 and all(map(is_angle, parts)):
            try:
                return in_order(*map(read_angle, parts))
            except ValueError as problem:
                raise SightlineError(f'{name} "{text}" {problem}') from None
    raise SightlineError(f'{name} must be a latitude and a longitude, such as "47.3769, 8.5417"; not "{text[:80]}"')


def place_as_typed(place: Iterable[float], decimals: int = 7) -> str:
    """As `read_place` takes it."""
    return ", ".join(f"{angle:z.{decimals}f}".rstrip("0").rstrip(".") for angle in place)


def angles_text(latitude: float, longitude: float) -> str:
    """To about 0.1 m."""
    north = f"{abs(latitude):.6f}° {'S' if latitude < 0 else 'N'}"
    return f"{north}, {abs(longitude):.6f}° {'W' if longitude < 0 else 'E'}"
