"""One function for each command, which fills in a job's request. Files are written before anything is printed."""

from argparse import Namespace

from ...scene import lifetime
from ...scene.objects import file_path
from ..blends import check_output
from ..demo import run_demo
from . import ground, photos, sight


def _demo(options: Namespace) -> None:
    run_demo(file_path(options.out))


_COMMANDS = {
    "demo": _demo,
    "solve": photos.solve,
    "fspy": photos.fspy,
    "pick": ground.pick,
    "markers": ground.markers,
    "visible": sight.visible,
    "area": sight.area,
    "coverage": sight.coverage,
}


def run(options: Namespace) -> None:
    lifetime.register()
    check_output(getattr(options, "save", None), ".blend")
    _COMMANDS[options.command](options)
