"""Opens and saves .blend files for the command line, and finds things in them by name."""

import difflib
from typing import Any

import bpy

from ..core.jobs.errors import SightlineError
from ..formats.files import check_writable
from ..scene.objects import current_scene, file_path
from .console import hushed


def start_empty() -> None:
    with hushed():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_blend(name: str) -> None:
    path = file_path(name)
    if not path.is_file():
        raise SightlineError(f'"{path}" does not exist: check the path')
    try:
        with hushed():
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise SightlineError(f'"{path.name}" is not a whole .blend file that this Blender can read. {error}') from None


def save_blend(name: str) -> None:
    """Blender itself writes to another name first, and renames only a whole file."""
    path = file_path(name)
    check_writable(path, (".blend",))
    preferences: Any = bpy.context.preferences
    paths = preferences.filepaths
    before = paths.save_version, paths.file_preview_type
    paths.save_version, paths.file_preview_type = (0, "NONE")  # no backups or thumbnails that were not asked for
    try:
        with hushed():
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    except RuntimeError as error:
        raise SightlineError(f'Cannot write "{path}". {error}') from None
    finally:
        paths.save_version, paths.file_preview_type = before


def save_if_asked(name: str | None) -> None:
    if name is not None:
        save_blend(name)


def check_output(name: str | None, *suffixes: str) -> None:
    if name is not None:
        check_writable(file_path(name), suffixes)


def named(name: str | None, or_collection: bool = False) -> Any:
    if name is None:
        return None
    choices: dict[str, Any] = dict(bpy.data.collections.items() if or_collection else ())
    choices |= dict(current_scene().objects.items())
    if name not in choices:
        like = difflib.get_close_matches(name, choices, n=3)
        hint = f"did you mean {' or '.join(like)}?" if like else "check its name in the Outliner"
        raise SightlineError(f'The scene has no {"collection or " * or_collection}object called "{name}": {hint}')
    return choices[name]
