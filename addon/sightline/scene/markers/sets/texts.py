"""The texts of a set's labels. A point's attribute holds a key, since a text attribute takes 256 bytes a point.

The mesh keeps lists of texts, each named after its digest, from which its first key comes too. So keys mean the same in
every mesh, and the points of two sets can be joined.
"""

import hashlib
import json
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh

from ....core.markers.points import as_labels
from ....core.numerics.arrays import Array

_LISTS = "sightline_labels"  # the mesh's custom property: each list as JSON, by its name
_FIRST_KEYS = 2**31 - 2**24  # which leaves room for any list in an attribute
_MOST_REMEMBERED = 16


class _TextList(NamedTuple):
    name: str
    mesh: Mesh

    @property
    def keys(self) -> range:
        digest, _, count = self.name.partition("-")
        first = int(digest, 16) % _FIRST_KEYS + 1
        return range(first, first + int(count))

    def holds(self, keys: Array) -> Array:
        return np.asarray((keys >= self.keys.start) & (keys < self.keys.stop))

    def texts(self) -> Array:
        if self.name not in _remembered:
            if len(_remembered) == _MOST_REMEMBERED:
                _remembered.clear()
            _remembered[self.name] = as_labels(json.loads(self.mesh[_LISTS][self.name]))
        return _remembered[self.name]


_remembered: dict[str, Array] = {}  # by their names, since the viewport reads them after every change


def store_texts(mesh: Mesh, labels: Array) -> Array:
    """Gives their keys. That of an empty label is zero."""
    texts = list(dict.fromkeys(filter(None, labels.tolist())))
    if not texts:
        return np.zeros(len(labels), dtype=int)
    stored = json.dumps(texts, ensure_ascii=False)
    name = f"{hashlib.blake2b(stored.encode(), digest_size=8).hexdigest()}-{len(texts)}"
    _keep(mesh, name, stored)
    keys = dict(zip(texts, _TextList(name, mesh).keys))
    return np.array([keys.get(label, 0) for label in labels.tolist()])


def read_texts(mesh: Mesh, keys: Array) -> Array:
    """`mesh` is the stored one. A text that is lost reads as empty."""
    labels = np.full(len(keys), "", dtype=object)
    for listed in (*_lists_of(mesh), *_lacking(mesh, keys)):
        holds = listed.holds(keys)
        if holds.any():
            labels[holds] = listed.texts()[keys[holds] - listed.keys.start]
    return labels


def adopt_texts(mesh: Mesh, keys: Array) -> None:
    """Join leaves the lists behind, on a mesh that is gone once the file is saved."""
    for listed in _lacking(mesh, keys):
        _keep(mesh, listed.name, listed.mesh[_LISTS][listed.name])


def count_lost(mesh: Mesh, keys: Array) -> int:
    """The points whose texts no mesh in the file has."""
    return len(_unknown(keys, [*_lists_of(mesh), *_lacking(mesh, keys)]))


def _keep(mesh: Mesh, name: str, stored: str) -> None:
    if mesh.get(_LISTS) is None:
        mesh[_LISTS] = {}
    mesh[_LISTS][name] = stored


def _lists_of(mesh: Mesh) -> list[_TextList]:
    names: Any = mesh.get(_LISTS, ())
    return [_TextList(name, mesh) for name in names]


def _unknown(keys: Array, lists: list[_TextList]) -> Array:
    unknown: Array = keys[keys != 0]
    for listed in lists:
        unknown = unknown[~listed.holds(unknown)]
    return unknown


def _lacking(mesh: Mesh, keys: Array) -> list[_TextList]:
    """The lists of other meshes that these keys need."""
    unknown = _unknown(keys, _lists_of(mesh))
    if not len(unknown):
        return []
    return [listed for other in bpy.data.meshes for listed in _lists_of(other) if listed.holds(unknown).any()]
