"""Everything that Sightline keeps in the open file, and how it declares what it may keep."""

import bpy
import numpy as np

OWNERS = {"scene": bpy.types.Scene, "object": bpy.types.Object, "material": bpy.types.Material}


def own_properties(owner):
    return {name: kind for name, kind in owner.bl_rna.properties.items() if name.startswith("sightline")}


def is_group(kind):
    """Settings of its own, and not a pointer to one of the file's data-blocks."""
    return kind.type in ("POINTER", "COLLECTION") and kind.fixed_type.base.identifier == "PropertyGroup"


def members(group_type):
    return {name: kind for name, kind in group_type.properties.items() if name != "rna_type"}


def declarations():
    """By path: all that gives meaning to what a file holds, and to what it leaves out."""
    found = {}
    waiting = [
        (f"{label}.{name}", kind) for label, owner in OWNERS.items() for name, kind in own_properties(owner).items()
    ]
    while waiting:
        path, kind = waiting.pop(0)
        facts = found[path] = {"type": kind.type}
        if is_group(kind):
            waiting += [(f"{path}.{name}", member) for name, member in members(kind.fixed_type).items()]
        elif kind.type == "POINTER":
            facts["to"] = kind.fixed_type.identifier
        else:
            facts["default"] = list(kind.default_array) if getattr(kind, "is_array", False) else kind.default
        for item in getattr(kind, "enum_items", ()):
            found[f"{path}={item.identifier}"] = {"number": item.value}
    return found


def settings():
    """The path, owner and name of each setting in the groups that the file uses, whether it was ever set or not."""
    scene = bpy.context.scene
    owners = [("scene", scene), *((f"object[{obj.name}]", obj) for obj in scene.objects)]
    owners += [(f"material[{material.name}]", material) for material in bpy.data.materials]
    waiting = [
        (f"{label}.{name}", data, name, kind)
        for label, data in owners
        for name, kind in own_properties(data).items()
        if not is_group(kind) or data.is_property_set(name)
    ]
    while waiting:
        path, owner, name, kind = waiting.pop(0)
        if not is_group(kind):
            yield path, owner, name
            continue
        value = getattr(owner, name)
        groups = {path: value} if kind.type == "POINTER" else {f"{path}[{at}]": item for at, item in enumerate(value)}
        for inner, group in groups.items():
            waiting += [(f"{inner}.{key}", group, key, member) for key, member in members(kind.fixed_type).items()]


def stored_values():
    def plain(value):
        return value.name if isinstance(value, bpy.types.ID) else np.array(value).tolist()

    return {path: plain(getattr(owner, name)) for path, owner, name in settings()}


def changed(recorded, current):
    """The recorded keys that are gone or have another value. New ones do not count."""
    return [key for key, value in recorded.items() if key not in current or current[key] != value]
