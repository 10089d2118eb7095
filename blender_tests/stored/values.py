"""Everything that Sightline keeps in the open file."""

import bpy
import numpy as np


def properties(group):
    """The stored ones: altitude is worked out from the location."""
    return {name: kind for name, kind in group.bl_rna.properties.items() if name not in ("rna_type", "altitude")}


def groups():
    """Each group of settings, by its path."""
    owners = {"scene": bpy.context.scene.sightline}
    for obj in bpy.context.scene.objects:
        owners |= {f"{obj.name}.{kind}": getattr(obj, f"sightline_{kind}") for kind in ("photo", "marker", "observer")}
    waiting = list(owners.items())
    while waiting:
        path, group = waiting.pop()
        yield path, group
        for name in properties(group):
            value = getattr(group, name)
            if isinstance(value, bpy.types.PropertyGroup):
                waiting.append((f"{path}.{name}", value))
            elif isinstance(value, bpy.types.bpy_prop_collection):
                waiting += [(f"{path}.{name}[{index}]", item) for index, item in enumerate(value)]


def stored_values():
    values = {f"{obj.name}.role": obj.sightline_role for obj in bpy.context.scene.objects}
    for path, group in groups():
        for name, kind in properties(group).items():
            value = getattr(group, name)
            if isinstance(value, bpy.types.ID):
                values[f"{path}.{name}"] = value.name
            elif kind.type not in ("POINTER", "COLLECTION") and group.is_property_set(name):
                values[f"{path}.{name}"] = np.array(value).tolist()
    return values
