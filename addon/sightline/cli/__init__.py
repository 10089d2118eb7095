"""The command line: `sightline …` from pip, and `blender -c sightline …` from the extension.

`arguments` describes the commands, with `sight_arguments`, `shared_arguments` and readers from `values`. None needs
Blender. `commands` runs them, on files from `blends`, and prints with `console`. `demo` is the demo, with the room
that it photographs in `demo_set`, and its two matches in `demo_matches`.
"""

import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from ..core.jobs.errors import SightlineError
from .arguments import parse

# Exit statuses, as argparse and shells give them.
_REFUSED = 2
_INTERRUPTED = 130

_registered: list[Any] = []  # Blender's handles, which have no type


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
        return _REFUSED
    except KeyboardInterrupt:
        print("sightline: canceled", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # as under `| head`; Python would raise it again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SystemExit as done:  # after --help
        return int(done.code or 0)
    return 0


def register() -> None:
    import bpy

    utils: Any = bpy.utils  # the stubs say that no handle is returned
    _registered.append(utils.register_cli_command("sightline", main))


def unregister() -> None:
    import bpy

    while _registered:
        bpy.utils.unregister_cli_command(_registered.pop())
