"""The one error that bad input raises."""


class SightlineError(ValueError):
    """Input that Sightline cannot use. The message names the cause and the mend."""
