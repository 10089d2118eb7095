"""The one error that bad input raises."""


def showable(text: str) -> str:
    """JSON and files' names can hold half of a character, which neither Blender nor print can show."""
    return text.encode(errors="replace").decode()


class SightlineError(ValueError):
    """Input that Sightline cannot use. The message names the cause and the mend."""

    def __init__(self, message: object = "", *details: object) -> None:
        super().__init__(showable(str(message)), *details)
