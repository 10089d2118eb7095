"""One function for each command, which fills in a job's request. Files are written before anything is printed."""

from argparse import Namespace

from ...scene import lifetime
from ...scene.objects import file_path
from ..arguments import Command
from ..blends import check_output
from ..demo import run_demo
from . import datasets, ground, photos, planning, shots, sight


def _demo(options: Namespace) -> None:
    run_demo(file_path(options.out))


_COMMANDS = {
    Command.DEMO: _demo,
    Command.MATCH: photos.match,
    Command.SOLVE: photos.solve,
    Command.FSPY: photos.fspy,
    Command.TOGETHER: shots.together,
    Command.LOCATE: shots.locate,
    Command.TRACK: shots.track,
    Command.PICK: ground.pick,
    Command.MARKERS: ground.markers,
    Command.GEOREFERENCE: ground.georeference,
    Command.DROP: ground.drop,
    Command.DECLUTTER: ground.declutter,
    Command.VISIBLE: sight.visible,
    Command.AREA: sight.area,
    Command.GUARDS: sight.guards,
    Command.DATASET: datasets.dataset,
    Command.MERGE: datasets.merge,
    Command.COVERAGE: planning.coverage,
    Command.SUGGEST: planning.suggest,
}


def run(options: Namespace) -> None:
    lifetime.register()
    check_output(options.save, ".blend")
    _COMMANDS[Command(options.command)](options)
