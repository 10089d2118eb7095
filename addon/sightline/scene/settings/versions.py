"""The schema version that each scene and object carries, since either can be appended or linked without the other."""

from collections.abc import Iterable

from bpy.types import ID

from ...core.jobs.notices import Code, Notice, some_of

VERSION = 2
FIRST_VERSION = 1  # stored no number, so this is what a missing one reads as
VERSION_PROPERTY = "sightline_version"


def version_of(data: ID) -> int:
    """Data that Sightline stores nothing on reads as the first version."""
    return int(getattr(data, VERSION_PROPERTY, FIRST_VERSION))


def set_version(data: ID, version: int) -> None:
    setattr(data, VERSION_PROPERTY, version)


def is_newer(data: ID) -> bool:
    return version_of(data) > VERSION


def newer_data_warnings(among: Iterable[ID | None]) -> tuple[Notice, ...]:
    names = list(dict.fromkeys(data.name_full for data in among if data is not None and is_newer(data)))
    if not names:
        return ()
    listed = some_of([f'"{name}"' for name in names])
    text = f"A newer Sightline saved {listed}, which this one may misread and will not change: update the extension"
    return (Notice(text, Code.NEWER_DATA, names),)
