"""Elements of SVG and HTML."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..files import replacing

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """An underscore in an attribute's name stands for a hyphen, and one at its end for nothing."""
    element = ElementTree.SubElement(parent, tag)
    for name, value in attributes.items():
        written = f"{round(value, 2):g}" if isinstance(value, float) else str(value)
        element.set(name.rstrip("_").replace("_", "-"), _NOT_XML.sub(" ", written))
    element.text = text and _NOT_XML.sub(" ", text)
    return element


def hex_color(color: Sequence[float]) -> str:
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in color)


def write_markup(path: Path, root: Element, method: Literal["xml", "html"]) -> None:
    first_line = "<!DOCTYPE html>" if method == "html" else '<?xml version="1.0" encoding="UTF-8"?>'
    with replacing(path) as draft:
        draft.write_text(f"{first_line}\n{ElementTree.tostring(root, 'unicode', method)}\n", encoding="utf-8")
