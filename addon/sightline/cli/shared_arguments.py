"""The options that commands of several jobs have."""

import argparse
from enum import StrEnum


def words(choices: type[StrEnum]) -> list[str]:
    """Plain text, as argparse would list the members by their reprs."""
    return [choice.value for choice in choices]


def listing(choices: type[StrEnum]) -> str:
    """Help for an option that the job's request checks, so that it is refused as it is in a script."""
    return f"{', '.join(choices)}; default: %(default)s"


def site_origin(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--site-origin", nargs=3, type=float, metavar=("X", "Y", "Z"), help="the map coordinates of Blender's origin"
    )


def scene_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE.blend")
    site_origin(parser)


def in_scene(parser: argparse.ArgumentParser) -> None:
    scene_file(parser)
    parser.add_argument("--camera", "--observer", metavar="NAME", help="default: the scene's camera")


def ground_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ground", metavar="NAME", help="an object whose XY plane is the ground")


def csv_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bom", action="store_true", help="start a CSV file with a byte-order mark, for Excel")
