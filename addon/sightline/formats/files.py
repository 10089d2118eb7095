"""Reading with clear errors, and writing whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError

FilePath: TypeAlias = str | os.PathLike[str]


def check_readable(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (pathlib's raises for a name that is too long)
        raise SightlineError(f'"{path}" is a folder, not a file: check the path')
    if not os.path.isfile(path):  # noqa: PTH113
        raise SightlineError(f'"{path}" does not exist: check the path')


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    check_readable(path)
    try:
        limits.check(path.stat().st_size, limit, f'bytes in "{path.name}"', "use a smaller file")
        data = path.read_bytes()
    except OSError as error:
        raise SightlineError(f'Cannot read "{path}": {error.strerror}') from error
    if not data:
        raise SightlineError(f'"{path.name}" is empty: save it again')
    return data


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SightlineError(f'"{path.name}" is not UTF-8 text: save it again with the UTF-8 encoding') from None


def parse_json(text: str | bytes, name: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SightlineError(f'"{name}" is not valid JSON ({error}): export it again') from None
    except MemoryError:
        raise SightlineError(f'"{name}" does not fit into memory: split it') from None
    if not isinstance(parsed, dict):
        raise SightlineError(f'"{name}" holds no JSON object: export it again')
    return parsed


def check_writable(path: Path, suffixes: Collection[str] = ()) -> None:
    """Refuse a path before long work is spent on what would go into it."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise SightlineError(f'Cannot tell the format of "{path.name}": end its name with {" or ".join(suffixes)}')
    if not os.path.isdir(path.parent):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise SightlineError(f'The folder "{path.parent}" does not exist: create it, or choose another')
    if os.path.isdir(path):  # noqa: PTH112
        raise SightlineError(f'"{path}" is a folder: give a file name')


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which takes the place of `path` only if the writing succeeds."""
    check_writable(path)
    with writing(path):
        path = path.resolve()  # so that a link is written through, and not replaced
        # What `tempfile` makes is its owner's alone, and on Windows it tries a read-only folder again and again.
        draft = path.with_name(f".sightline-{secrets.token_hex(8)}{path.suffix}")
        draft.touch(exist_ok=False)
        try:
            yield draft
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SightlineError(f'Cannot write "{path}": {error.strerror or error}') from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=1, ensure_ascii=False, allow_nan=False)
        file.write("\n")
