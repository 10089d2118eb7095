"""The one error that bad input raises."""


class SightlineError(ValueError):
    """Input that Sightline cannot use. The message names the cause and the mend."""

    def __init__(self, message: object = "", *details: object) -> None:
        # It may quote half of a character from JSON or from a file's name, which neither Blender nor print can show.
        super().__init__(str(message).encode(errors="replace").decode(), *details)
