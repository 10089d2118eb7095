"""What the columns of a table of points hold, by the headings that people, survey programs and GIS programs write."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import TypeAlias

from ..core.jobs.errors import SightlineError
from .units import Unit


class Role(StrEnum):
    LABEL = auto()
    X = auto()
    Y = auto()
    Z = auto()
    PIXEL_X = auto()
    PIXEL_Y = auto()
    LATITUDE = auto()
    LONGITUDE = auto()
    COLOR = auto()
    SIZE = auto()
    SHAPE = auto()
    PRIORITY = auto()
    CATEGORY = auto()


class Purpose(Enum):
    KNOWN_POINTS = auto()  # which have coordinates, and may have pixels too
    MARKERS = auto()  # which have coordinates, pixels or places, and may have a look


LOCATING_ROLES = (Role.X, Role.Y, Role.Z, Role.PIXEL_X, Role.PIXEL_Y, Role.LATITUDE, Role.LONGITUDE)
Columns: TypeAlias = dict[Role, int]
# Patterns for a heading's letters and digits, in lower case. Of several columns that match, the earlier pattern wins.
_Spellings: TypeAlias = Mapping[Role, Sequence[str]]

# Words that say nothing about the axis, as in POINT_X, "X Coordinate" and UTM_E.
_FILLER = "(?:coord(?:inate)?s?|point|pos(?:ition)?|loc(?:ation|al)?|world|site|utm(?:\\d\\d?)?|grid|map|geo|gcp)*"
_PIXEL = "(?:pixels?|px|pix|image|img|im|photo)"
_NUMBER = "(?:id|no|nr|num|number)"
_POINT = "(?:point|pnt|pt|punkt|station|gcp|marker|target)"


def _with_filler(*names: str) -> tuple[str, ...]:
    return tuple(f"{_FILLER}(?:{name}){_FILLER}" for name in names)


_HEIGHTS = _with_filler(
    "z",
    "z?(?:elevation|elev|ele|el)z?",
    "z?(?:altitude|alt)z?",
    "z?(?:ortho(?:metric)?)?(?:height|ht|h|höhe|hoehe)z?",
    "ellips(?:oid(?:al)?)?(?:height|ht)",
)
_CARTESIAN: _Spellings = {
    Role.X: ("x", *_with_filler("x")),
    Role.Y: ("y", *_with_filler("y")),
    Role.Z: ("z", *_HEIGHTS),
}
# Many countries' surveyors call north X. So where a heading has both, the compass counts and the letter does not.
_COMPASS: _Spellings = {
    Role.X: _with_filler("[xye]?(?:east(?:ings?)?|rechtswert|ost(?:wert)?)[xye]?", "e"),
    Role.Y: _with_filler("[xyn]?(?:north(?:ings?)?|hochwert|nord(?:wert)?)[xyn]?", "n"),
    Role.Z: (*_HEIGHTS, "(?:reduced)?level|rl"),
}
_PIXELS: _Spellings = {
    Role.PIXEL_X: ("pixelx", f"{_PIXEL}[xu]|[xu]{_PIXEL}", "px", "u"),
    Role.PIXEL_Y: ("pixely", f"{_PIXEL}[yv]|[yv]{_PIXEL}", "py", "v"),
}
_LABELS: _Spellings = {
    Role.LABEL: (
        "label",
        "name",
        f"{_POINT}(?:name|label)|title",
        f"{_POINT}{_NUMBER}?",
        f"{_NUMBER}|p",
        "(?:raw|full)?(?:description|desc|descr)|d",
        "code",
        "objectid|[fo]id",
    )
}
_DEGREES = "(?:decimal|dec|deg(?:rees?)?|dd|dms|wgs84|gps|geo)"


def _of_angle(names: str, axis: str, sides: str) -> tuple[str, ...]:
    """The last is for such as stop_lat."""
    plain = f"{_FILLER}{_DEGREES}*{axis}?(?:{names}){_DEGREES}*(?:{sides}|{axis})?"
    return plain, f"{axis}{_DEGREES}+", f".+(?:{names}){_DEGREES}*"


_PLACES: _Spellings = {
    Role.LATITUDE: _of_angle("lat|latitude?|breite(?:ngrad)?", "y", "n|s|north|south"),
    Role.LONGITUDE: _of_angle("long?|lng|longitude?|l(?:ä|ae)nge(?:ngrad)?", "x", "e|w|east|west"),
    Role.Z: _HEIGHTS,
}
_PLACE_LABELS: _Spellings = {
    Role.LABEL: ("label", "name", "(?:place|city|town|site|location)(?:name)?", "title", ".+name", *_LABELS[Role.LABEL])
}
_OF_MARKER = "(?:marker|pin|icon|symbol)?"
_POPULATION = r"(?:population|pop|einwohner(?:zahl)?)(?:max|\d{4})?"  # as in POP_MAX and "Population 2020"
_LOOKS: _Spellings = {
    Role.COLOR: (f"{_OF_MARKER}(?:colou?r|farbe|couleur)(?:hex|name|code)?", "hex(?:colou?r|code)?|rgb|fill"),
    Role.SIZE: (f"{_OF_MARKER}(?:size|grösse|groesse)(?:px|pixels)?",),
    Role.SHAPE: (f"{_OF_MARKER}shape",),
    Role.PRIORITY: ("(?:label)?prio(?:rity)?", "importance", "(?:label)?rank", _POPULATION),
    Role.CATEGORY: ("category|categories|kategorie",),
}
LONGEST_HEADING = 80  # longer text is prose, on which the patterns below would be slow
_GEOGRAPHIC = re.compile(rf"{_FILLER}[xy]?(?:lat(?:itude)?|lon(?:g|gitude)?|lng)(?:dd|wgs84)?|.*deg(?:rees?)?")
_WITH_NOTE = re.compile(r"(?P<name>.*?)[(\[](?P<note>.*)[)\]]\s*", re.DOTALL)
_WITH_LAST_WORDS = re.compile(r"(?P<name>.+?)(?:[\s_/,]+in)?[\s_/,]+(?P<note>(?:us[\s_]?)?[^\W_]+)", re.IGNORECASE)
_NOTES_OF_THE_NAME = re.compile(rf"[xyzenh]|east(?:ing)?|north(?:ing)?|{_PIXEL}|lat(?:itude)?|lon(?:g|gitude)?")


@dataclass(frozen=True)
class Heading:
    text: str  # as it was written
    name: str  # its letters and digits in lower case, without its unit or note
    unit: Unit | None = None
    note: str = ""  # what it has in brackets, if that is not understood

    @classmethod
    def of(cls, cell: str) -> "Heading":
        text = cell.strip()
        if len(text) > LONGEST_HEADING:
            return cls(text, name="")
        if bracketed := _WITH_NOTE.fullmatch(text):
            name = _letters(bracketed["name"])
            note = bracketed["note"].replace("°", "deg")
            if _NOTES_OF_THE_NAME.fullmatch(_letters(note)) or _GEOGRAPHIC.fullmatch(_letters(note)):
                return cls(text, name + _letters(note))
            unit = _unit_in(note)
            return cls(text, name, unit, note="" if unit else note)
        if (suffixed := _WITH_LAST_WORDS.fullmatch(text)) and (unit := Unit.named(suffixed["note"])):
            return cls(text, _letters(suffixed["name"]), unit)
        return cls(text, _letters(text))

    @property
    def is_geographic(self) -> bool:
        return bool(_GEOGRAPHIC.fullmatch(self.name))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _unit_in(note: str) -> Unit | None:
    """Of a note such as "US ft", "in m" or "m, NAVD88"."""
    words = [word for word in re.split(r"\W+", note) if word.casefold() != "in"]
    return next(filter(None, map(Unit.named, [note, *note.split(","), *words])), None)


def find_columns(header: Sequence[Heading], purpose: Purpose) -> Columns | None:
    """None for a row that is no header. For markers, coordinates count before pixels, and those before places."""
    located = _pair(header, _CARTESIAN) or _pair(header, _COMPASS)
    if purpose is Purpose.KNOWN_POINTS:
        located |= _pair(header, _PIXELS)
    else:
        located = located or _pair(header, _PIXELS) or _pair(header, _PLACES)
    return with_other_columns(header, located, purpose) if located else None


def with_other_columns(header: Sequence[Heading], located: Columns, purpose: Purpose) -> Columns:
    """Adds the label's and, for markers, those of their look."""
    # A heading with a unit is no label, though POINT_M looks like "Point, in meters"; nor is it a size in pixels.
    texts = [replace(heading, name="") if heading.unit else heading for heading in header]
    looks = _looks(texts) if purpose is Purpose.MARKERS else {}
    texts = [replace(heading, name="") if index in looks.values() else heading for index, heading in enumerate(texts)]
    return _matching(texts, _PLACE_LABELS if Role.LATITUDE in located else _LABELS) | located | looks


def column_named(header: Sequence[Heading], name: str) -> int | None:
    """In any letter case, and with or without its unit."""
    spellings = [(_letters(heading.text), heading.name) for heading in header]
    return next((index for index, spelled in enumerate(spellings) if _letters(name) in filter(None, spelled)), None)


def _looks(header: Sequence[Heading]) -> Columns:
    """A table can do without them, so of two alike the first counts."""
    columns = {role: found[0] for role, patterns in _LOOKS.items() if (found := _best(header, patterns))}
    if Role.COLOR in columns:
        columns.pop(Role.CATEGORY, None)
    return columns


def _pair(header: Sequence[Heading], spellings: _Spellings) -> Columns:
    """Empty unless the first two roles are both there."""
    first, second, *_ = spellings.values()
    if _best(header, first) and _best(header, second):
        return _matching(header, spellings)
    return {}


def _matching(header: Sequence[Heading], spellings: _Spellings) -> Columns:
    columns = {}
    for role, patterns in spellings.items():
        found = _best(header, patterns)
        if not found:
            continue
        plainest = min(found, key=lambda index: len(header[index].text))
        name = _letters(header[plainest].text)
        if [_letters(header[index].text) for index in found].count(name) > 1:
            raise SightlineError(f"The table has two columns named {name}: delete or rename one")
        columns[role] = plainest
    return columns


def _best(header: Sequence[Heading], patterns: Sequence[str]) -> list[int]:
    for pattern in patterns:
        if found := [index for index, heading in enumerate(header) if re.fullmatch(pattern, heading.name)]:
            return found
    return []
