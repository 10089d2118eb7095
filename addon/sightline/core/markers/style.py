"""The choices for a marker's look. A .blend stores each by its member's name."""

from enum import StrEnum, auto


class Sizing(StrEnum):
    SCREEN = auto()
    PERSPECTIVE = auto()
    WORLD = auto()


class Shape(StrEnum):
    PIN = auto()
    FLAG = auto()
    DISC = auto()
    OVERLAY = auto()
    MODEL = auto()


class Orientation(StrEnum):
    AUTO = auto()
    UPRIGHT = auto()
    NORMAL = auto()
    FLAT = auto()
    CAMERA = auto()


# Saved files leave out what was never changed, so these stay as they are.
DEFAULT_SIZE = 32.0  # pixels
DEFAULT_LABEL_SIZE = 16.0  # pixels
DEFAULT_SIZING = Sizing.SCREEN
DEFAULT_SHAPE = Shape.PIN
DEFAULT_ORIENTATION = Orientation.AUTO
DEFAULT_COLOR = (0.9, 0.08, 0.04)
HEAD_HEIGHT = 0.68  # of the built-in pin and flag, which are 1 tall
AUTO_ORIENTATION = {
    Shape.PIN: Orientation.CAMERA,
    Shape.FLAG: Orientation.CAMERA,
    Shape.OVERLAY: Orientation.CAMERA,
    Shape.DISC: Orientation.FLAT,
    Shape.MODEL: Orientation.UPRIGHT,
}
