"""The command line: `sightline …` from pip, and `blender -c sightline …` from the extension."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from ..core.jobs.errors import SightlineError
from .arguments import parse

_registered: list[Any] = []


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names can hold any letter, and output that Windows redirects cannot.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        # Imported late, so that --help and a mistyped option do not wait for Blender to start.
        from . import commands

        commands.run(options)
        sys.stdout.flush()
    except SightlineError as error:
        print(f"sightline: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sightline: cancelled", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SystemExit as done:  # after --help
        return int(done.code or 0)
    return 0


def register() -> None:
    import bpy

    utils: Any = bpy.utils
    _registered.append(utils.register_cli_command("sightline", main))


def unregister() -> None:
    import bpy

    while _registered:
        bpy.utils.unregister_cli_command(_registered.pop())
