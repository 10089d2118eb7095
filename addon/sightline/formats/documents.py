"""Files of keys and values, in the formats that calibration programs and scripts write. Nothing in them is run."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from .files import read_bytes, read_text

_LARGEST_ARRAY_BYTES = 4096  # larger ones hold corners or maps, and are not unpacked
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*"?)|//.*')
_PICKLES = (".pkl", ".pickle", ".p")
# What the parsers raise for a damaged file.
_DAMAGED = (ValueError, TypeError, AssertionError, EOFError, RuntimeError, YAMLError, ElementTree.ParseError)


def read_document(path: Path) -> dict[str, Any]:
    """By the ending of its name, and as JSON where that says nothing. Numbers may come as text."""
    suffix = path.suffix.lower()
    if suffix in (*_PICKLES, ".npy"):
        raise SightlineError(
            f'"{path.name}" is a pickle or a lone array, which is not read: '
            "save the calibration with numpy.savez, json.dump or cv2.FileStorage"
        )
    kind, parse = _PARSERS.get(suffix, _PARSERS[".json"])
    try:
        content = parse(path)
    except SightlineError:
        raise
    except (*_DAMAGED, zipfile.BadZipFile, zlib.error) as error:
        mend = "save it again" if suffix in _PARSERS else f"choose a file that ends in {', '.join(SUFFIXES)}"
        raise SightlineError(f'"{path.name}" is not valid {kind} ({" ".join(str(error).split())}): {mend}') from None
    if not isinstance(content, dict):
        raise SightlineError(f'"{path.name}" holds no keys and values: choose a calibration or a camera file')
    return content


def _text(path: Path) -> str:
    return read_text(path, limits.CALIBRATION_BYTES)


def _json(path: Path) -> Any:
    text = _text(path)
    if '"opencv-matrix"' in text:  # OpenCV's JSON has comments, and numbers such as .Nan that only YAML allows
        return _yaml_values(_STRING_OR_COMMENT.sub(r"\1", text).expandtabs(), path.name)
    return json.loads(text)


def _yaml(path: Path) -> Any:
    """OpenCV names a version that YAML never had, with a colon or without."""
    return _yaml_values(re.sub(r"\A\s*%YAML[: ]+[\d.]+", "", _text(path)), path.name)


def _yaml_values(text: str, name: str) -> dict[str, Any]:
    """`FileStorage` appends documents, and `ros2 topic echo` repeats them."""
    count = sum(map(text.count, ",[{\n"))
    limits.check(count, limits.YAML_VALUES, f'values and lines in "{name}"', "save it without the boards' corners")
    # The base loader builds only text, lists and mappings, whatever a value is tagged as.
    documents = [each for each in YAML(typ="base", pure=True).load_all(text) if isinstance(each, dict)]
    return {key: value for document in documents for key, value in document.items()}


def _xml(path: Path) -> Any:
    return _element_value(ElementTree.fromstring(_text(path)))


def _element_value(element: ElementTree.Element) -> Any:
    if not len(element):
        words = (element.text or "").replace('"', "").split()
        return words[0] if len(words) == 1 else words
    if all(child.tag == "_" for child in element):  # the items of a list
        return [_element_value(child) for child in element]
    return {child.tag: _element_value(child) for child in element}


def _npz(path: Path) -> Any:
    with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
        return {Path(member.filename).stem: _array_value(archive, member) for member in archive.infolist()}


def _array_value(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    """An array that is not read still has a value, so that a reader that needs it refuses the file."""
    if member.file_size > _LARGEST_ARRAY_BYTES:
        return "a large array"
    try:
        array = np.asarray(np.load(io.BytesIO(archive.read(member)), allow_pickle=False))
    except (ValueError, MemoryError):
        return "pickled or damaged"
    return array.tolist() if array.nbytes else []  # one with no bytes may still claim a billion rows


_PARSERS: dict[str, tuple[str, Callable[[Path], Any]]] = {
    ".json": ("JSON", _json),
    ".yml": ("YAML", _yaml),
    ".yaml": ("YAML", _yaml),
    ".xml": ("XML", _xml),
    ".npz": ("NPZ", _npz),
}
SUFFIXES = tuple(_PARSERS)
