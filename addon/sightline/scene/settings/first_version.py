"""What the first version did not store about a match, worked out from what it did.

Its migration stores these answers. Linked data cannot be migrated, so it is asked each time.
"""

import re
from collections.abc import Sequence

from ...core.jobs.notices import Code
from .photo import PhotoSettings

# That version's own words, which stay as they are when today's change.
_PHRASES = {
    "sides look swapped": Code.SWAPPED_SIDES,
    "do not fit one camera": Code.POOR_FIT,
    "left out": Code.OUTLIER,
    "Snap found no edge": Code.NO_EDGE,
    "cannot show distortion": Code.NO_DISTORTION,
    "Nothing gives the scale": Code.NO_SCALE,
    "no reference distance": Code.NO_SCALE,
    "too face-on": Code.FOCAL_ASSUMED,
    "say little about the focal length": Code.FOCAL_UNCERTAIN,
    "lens is unlikely": Code.FOCAL_UNLIKELY,
    "which the marks contradict": Code.EXIF_CONTRADICTED,
    "do not fix the principal point": Code.PRINCIPAL_POINT_ASSUMED,
    "tilted the other way": Code.AMBIGUOUS_POSE,
    "tilt is uncertain": Code.TILT_UNCERTAIN,
    "assumes a level camera": Code.LEVEL_ASSUMED,
    "terms beyond one focal length": Code.LENS_APPROXIMATED,
}


def warning_codes(record: PhotoSettings) -> list[Code]:
    return [_code_of(warning) for warning in record.warnings.splitlines()]


def outlier_names(record: PhotoSettings, names: Sequence[str]) -> list[str]:
    """Its warnings named five and counted the rest, which are those with the largest errors."""
    named = re.findall(r"^(.+) disagrees with the other marks", record.warnings, re.MULTILINE)
    counted = sum(map(int, re.findall(r"^(\d+) more marks disagree", record.warnings, re.MULTILINE)))
    errors = {name: mark.error for name, mark in zip(names, record.marks) if mark.kind != "CORNER"}
    others = sorted(errors.keys() - set(named), key=errors.__getitem__, reverse=True)
    return [name for name in names if name in (*named, *others[:counted])]


def _code_of(warning: str) -> Code:
    return next((code for phrase, code in _PHRASES.items() if phrase in warning), Code.UNKNOWN)
