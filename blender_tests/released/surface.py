"""Everything that a program can rely on, as one flat table. To record a release:

python -m blender_tests.released.surface NAME
"""

import argparse
import dataclasses
import inspect
import json
import sys
from pathlib import Path
from unittest import mock

import bpy

import sightline
from sightline import api
from sightline.cli import main as run_command

# Results that `api` does not name, but that its results hold.
HELD_RESULTS = {
    "Timeline.frames[]": lambda: api.visible_frames(frames=[1]).frames[0],
    "Timeline.frames[].records[]": lambda: api.visible_frames(frames=[1]).frames[0].records[0],
    "Coverage.cameras[]": lambda: _coverage().cameras[0],
    "Coverage.blind_spots[]": lambda: _coverage().blind_spots[0],
    "Coverage.bands()[]": lambda: _coverage().bands()[0],
    "Coverage.cells": lambda: _coverage().cells,
}


def _coverage():
    cube = bpy.data.objects["Cube"]
    cube.scale = (30, 30, 1)
    return api.coverage([bpy.context.scene.camera], cube, cell=2)


def _plain(value):
    """As JSON would give it back. An enum of strings counts as its string."""
    return json.loads(json.dumps(value, default=list))


def _signature(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        facts = {"required": parameter.default is parameter.empty}
        if not facts["required"]:
            facts["default"] = _plain(parameter.default)
        if parameter.kind != parameter.KEYWORD_ONLY:
            facts["position"] = position
        yield f"{name}({parameter.name})", facts


def _result(name, cls):
    fields = [field.name for field in dataclasses.fields(cls)]
    for position, field in enumerate(fields):
        yield f"{name}.{field}", {"position": position}
    for member, value in vars(cls).items():
        if member.startswith("_") or member in fields:
            continue
        yield f"{name}.{member}", {}
        if inspect.isfunction(value):
            yield from _signature(f"{name}.{member}", value)


def _python():
    for name in api.__all__:
        value = getattr(api, name)
        yield f"api.{name}", {}
        if inspect.isfunction(value) or dataclasses.is_dataclass(value):
            yield from _signature(f"api.{name}", value)
        if dataclasses.is_dataclass(value):
            yield from _result(f"api.{name}", value)
    yield "api.SightlineError is a ValueError", {"holds": issubclass(api.SightlineError, ValueError)}
    for name, make in HELD_RESULTS.items():
        yield from _result(f"api.{name}", type(make()))


def _operators():
    for name in dir(bpy.ops.sightline):
        yield f"ops.{name}", {}
        for key, declared in getattr(bpy.ops.sightline, name).get_rna_type().properties.items():
            if key == "rna_type":
                continue
            is_array = getattr(declared, "is_array", False)
            default = list(declared.default_array) if is_array else getattr(declared, "default", None)
            yield f"ops.{name}({key})", {"type": declared.type, "default": default}
            for item in getattr(declared, "enum_items", ()):
                yield f"ops.{name}({key}={item.identifier})", {}


def _top_parser():
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse:
        run_command([])
    return parse.call_args.args[0]


def _commands(name, parser):
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                yield f"{name} {command}", {}
                yield from _commands(f"{name} {command}", subparser)
            continue
        facts = {"required": action.required, "values": action.nargs, "default": _plain(action.default)}
        facts["repeats"] = isinstance(action, argparse._AppendAction)
        for flag in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
            yield f"{name} {flag}", facts
            for choice in action.choices or ():
                yield f"{name} {flag} {choice}", {}


def surface():
    """Needs the extension registered, and replaces the open file by Blender's default one."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    return dict([*_python(), *_operators(), *_commands("sightline", _top_parser())])


def breaks(released, current):
    """What would stop a program that was written against `released`. Optional additions stop none."""
    found = [f"{key} is gone" for key in released if key not in current]
    for key, facts in current.items():
        if key in released:
            changed = [fact for fact, value in released[key].items() if not _keeps(key, value, facts.get(fact))]
            found += [f"{key} has another {fact}" for fact in changed]
        elif facts.get("required") and _owner(key) in released:
            found.append(f"{key} is new and required")
    return found


def _keeps(key, released, current):
    if key.endswith("(filter_glob)"):  # a file browser may come to show more kinds of file
        return set(released.split(";")) <= set(current.split(";"))
    return current == released


def _owner(key):
    """The function or the command that an argument belongs to."""
    return " ".join(key.split()[:2]) if key.startswith("sightline ") else key.partition("(")[0]


if __name__ == "__main__":
    sightline.register()
    lines = [f"{json.dumps(key)}: {json.dumps(facts)}" for key, facts in surface().items()]
    Path(__file__).with_name(f"{sys.argv[1]}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
