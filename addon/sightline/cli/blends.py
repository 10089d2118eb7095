"""Opens and saves .blend files for the command line, and finds things in them by name."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import bpy
from bpy.types import Collection, Object

from ..api.sites import SiteOriginRequest, run_site_origin
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Vector
from ..formats.files import check_writable
from ..scene.migrations import open_file_warnings
from ..scene.objects import current_scene, file_path
from .console import hushed, warn

_Named = TypeVar("_Named")


def start_empty(site_origin: Vector | None = None) -> None:
    with hushed():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    _set_site_origin(site_origin)


def open_blend(name: str, site_origin: Vector | None = None) -> None:
    path = file_path(name)
    if not path.is_file():
        raise SightlineError(f'"{path}" does not exist: check the path')
    try:
        with hushed():
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise SightlineError(f'"{path.name}" is not a whole .blend file that this Blender can read. {error}') from None
    warn(open_file_warnings())
    _set_site_origin(site_origin)


def _set_site_origin(point: Vector | None) -> None:
    if point is not None:
        run_site_origin(SiteOriginRequest(point=point))


def save_blend(name: str) -> None:
    """Blender itself writes to another name first, and renames only a whole file."""
    path = file_path(name)
    check_writable(path, (".blend",))
    try:
        with _without_extra_files(), hushed():
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    except RuntimeError as error:
        raise SightlineError(f'Cannot write "{path}". {error}') from None


@contextmanager
def _without_extra_files() -> Iterator[None]:
    """No backups or thumbnails, which the command was not asked for."""
    assert bpy.context.preferences is not None
    saving = bpy.context.preferences.filepaths
    backups = saving.save_version
    preview = saving.file_preview_type
    saving.save_version = 0
    saving.file_preview_type = "NONE"
    try:
        yield
    finally:
        saving.save_version = backups
        saving.file_preview_type = preview


def save_if_asked(name: str | None) -> None:
    if name is not None:
        save_blend(name)


def check_output(name: str | None, *suffixes: str) -> None:
    if name is not None:
        check_writable(file_path(name), suffixes)


def named(name: str | None) -> Object | None:
    """None for an option that was left out."""
    return None if name is None else _chosen(name, dict(current_scene().objects.items()), "object")


def named_group(name: str | None) -> Object | Collection | None:
    """An object wins over a collection of the same name."""
    choices: dict[str, Object | Collection] = dict(bpy.data.collections.items())
    choices.update(current_scene().objects.items())
    return None if name is None else _chosen(name, choices, "collection or object")


def named_members(name: str) -> Object | Collection | None:
    """A collection wins over an object of the same name."""
    return bpy.data.collections.get(name) or named_group(name)


def _chosen(name: str, choices: Mapping[str, _Named], kinds: str) -> _Named:
    if name in choices:
        return choices[name]
    similar = difflib.get_close_matches(name, choices, n=3)
    hint = f"did you mean {' or '.join(similar)}?" if similar else "check its name in the Outliner"
    raise SightlineError(f'The scene has no {kinds} called "{name}": {hint}')
