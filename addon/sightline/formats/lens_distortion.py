"""The distortion in a calibration file. What might be distortion and cannot be read is refused, never passed over."""

import re
from dataclasses import dataclass

import numpy as np

from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array
from .entries import Entries, Entry, only_one

# In OpenCV's order.
_TERMS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4", "taux", "tauy")
_FISHEYE_TERMS = ("k1", "k2", "k3", "k4")
_OPENCV_LENGTHS = (4, 5, 8, 12, 14)
_LARGEST_TANGENTIAL = 0.5  # real lenses have a hundredth of it, and beyond it no picture can be undistorted
_OURS = "calibrate with OpenCV's standard, rational or fisheye model"

# Patterns for keys, and then for the names of models.
_COEFFICIENTS = "co?ef+(icient)?s?|param(eter)?s|vec(tor)?|matrix"
_LIST = rf"(camera|cam|lens|left|right)?(dist(ortions?)?({_COEFFICIENTS})?|d|kc|coeffs)([012lr]|left|right)?"
_DISTORTION_MODEL = "dist(ortion)?(model|type)|distortion"
_OTHER_MODEL = "(camera|lens|projection|calibration)?model(type|name)?|(camera|lens|projection)type|projection"
_FISHEYE_SWITCH = "(is|use)?fisheye(model)?"
_SUSPECT = re.compile(r"dist|radial|tangent|prism|coef|fisheye|polynom|^(k\d+|[pb]\d|xi|omega)$")
_HARMLESS = re.compile(r"distance|undist|std|sigma|error|uncertain|covar|fix|zero|flag")
_NO_DISTORTION = re.compile(r"^(p|r|t|q)$|proj|rect|roi|rot|quat|orient|pose|trans|extrins|error|size|shape")

_STANDARD = (
    "((full)?opencv|pinhole|perspective|standard|none|"
    "plumbbob|rational(polynomial)?|radtan|radialtangential|brown(conrady)?)+"
)
_FISHEYE = "(opencv|cv2|pinhole)?(fisheye|equi(distant)?|kannalabrandt[48]?|kb4)"
_LACKING = re.compile(
    r"omni|^mei$|^ds$|sphere|ucm|fov|division|scaramuzza|ocam|prism|tilt|inverse|modified|equirect|equisolid|"
    r"stereographic|orthographic|ftheta|fisheye"
)


@dataclass(frozen=True)
class LensDistortion:
    coefficients: tuple[float, ...]
    is_fisheye: bool
    doubts: tuple[str, ...]  # each continues a sentence that starts with the file's name


def is_fisheye(entries: Entries) -> bool | None:
    """None where the file does not say. It refuses a model that we lack."""
    answers = [str(entry.value).casefold() in ("1", "1.0", "true", "yes") for entry in _switches(entries)]
    binding = entries.named(_DISTORTION_MODEL)
    for entry in _model_names(entries):
        if re.fullmatch(_FISHEYE, entry.word):
            answers.append(True)
        elif re.fullmatch(_STANDARD, entry.word):
            answers.append(False)  # a fisheye outranks it, since Kalibr calls the camera behind one a pinhole
        elif entry in binding or _LACKING.search(entry.word):
            raise SightlineError(f'Its lens model "{entry.value}" is not one that Sightline has: {_OURS}')
    return any(answers) if answers else None


def _switches(entries: Entries) -> list[Entry]:
    return [entry for entry in entries.named(_FISHEYE_SWITCH) if entry.count <= 1]


def _model_names(entries: Entries) -> list[Entry]:
    keys = entries.named(f"{_DISTORTION_MODEL}|{_OTHER_MODEL}")
    types = [entry for entry in entries.named("type") if re.search("cam|dist|lens|^type$", "".join(entry.names))]
    return [entry for entry in keys + types if entry.word]


def read_distortion(entries: Entries, others: list[Entry]) -> LensDistortion:
    """`others` are the entries that have been read as something else."""
    fisheye = is_fisheye(entries)
    models = _model_names(entries)
    listed = [entry for entry in entries.named(_LIST) if entry not in models]
    named = [entry for entry in entries.named("|".join(_TERMS)) if entry.count <= 1]
    read = {*others, *models, *listed, *named, *_switches(entries)}
    unread = [entry for entry in entries.all if entry not in read]
    _refuse_other_distortion(unread, has_ours=bool(listed or named))

    doubts = [
        f'names the model "{entry.value}", which was taken for a make of camera and not for a kind of lens'
        for entry in models
        if fisheye is None and "model" in entry.names[-1]
    ]
    terms = _terms_by_name(named, fisheye)
    if (entry := only_one(listed)) is not None:
        in_list = _terms_in_order(entry, fisheye)
        if any(in_list.setdefault(name, value) != value for name, value in terms.items()):
            raise SightlineError(f"{entry} and {', '.join(terms)} disagree: keep one of the two")
        terms = in_list
        if fisheye is None and entry.count == len(_FISHEYE_TERMS) and any(terms.values()):
            doubts.append(
                "has four coefficients and names no model, so they were read as k1, k2, p1 and p2: "
                'if they come from cv2.fisheye, add distortion_model "equidistant"'
            )
    elif not terms and not fisheye and (numeric := [str(entry) for entry in unread if entry.count]):
        doubts.append(f"gives no distortion, so none was assumed. Its keys {', '.join(numeric)} were not read")
    return LensDistortion(_our_coefficients(terms, bool(fisheye)), bool(fisheye), tuple(doubts))


def _refuse_other_distortion(unread: list[Entry], *, has_ours: bool) -> None:
    for entry in unread:
        path = "".join(entry.names)
        is_switch_or_name = isinstance(entry.value, bool) or entry.word.isalpha()
        if is_switch_or_name or _HARMLESS.search(path):
            continue
        if entry.items is not None and not any(entry.items):
            continue
        is_named_so = any(_SUSPECT.search(name) for name in entry.names[-2:])
        looks_so = not has_ours and entry.count in _OPENCV_LENGTHS and not _NO_DISTORTION.search(entry.names[-1])
        if is_named_so or looks_so:
            raise SightlineError(
                f"{entry} looks like distortion, in a form that Sightline does not read: "
                "give OpenCV's coefficients as dist_coeffs, and take that key out"
            )


def _terms_by_name(entries: list[Entry], fisheye: bool | None) -> dict[str, float]:
    terms = {}
    for name in _TERMS:
        if (entry := only_one([entry for entry in entries if entry.names[-1] == name])) is not None:
            terms[name] = entry.number()
    if fisheye is None and terms.get("k4") and "k5" not in terms:
        raise SightlineError(
            'It has k4 without k5, and names no model: add distortion_model "equidistant" for a fisheye, '
            'or else "rational_polynomial"'
        )
    return terms


def _terms_in_order(entry: Entry, fisheye: bool | None) -> dict[str, float]:
    values: Array = entry.numbers()
    names = _FISHEYE_TERMS if fisheye else _TERMS
    # k1 and k2 come first in every order. What follows them is known only in a list of OpenCV's.
    is_known_order = fisheye or len(values) in _OPENCV_LENGTHS or not values[2:].any()
    if not is_known_order or np.any(values[len(names) :]):
        lengths = "4 for a fisheye" if fisheye else "4, 5 or 8"
        raise SightlineError(f"{entry} has {len(values)} coefficients, and OpenCV writes {lengths}: {_OURS}")
    return dict(zip(names, values.tolist()))


def _our_coefficients(terms: dict[str, float], fisheye: bool) -> tuple[float, ...]:
    ours = _FISHEYE_TERMS if fisheye else _TERMS[:8]
    lacking = [name for name, value in terms.items() if value and name not in ours]
    if lacking:
        kinds = {"s": "thin prism", "t": "tilted sensor"}
        models = dict.fromkeys(kinds.get(name[0], "extended fisheye") for name in lacking)
        raise SightlineError(
            f"It has the terms {', '.join(lacking)} of the {' and '.join(models)} model, which Sightline lacks: {_OURS}"
        )
    for name in ("p1", "p2"):
        if abs(terms.get(name, 0.0)) > _LARGEST_TANGENTIAL:
            raise SightlineError(f"Its {name} of {terms[name]:g} is no lens's: give the order k1, k2, p1, p2, k3")
    return tuple(terms.get(name, 0.0) for name in ours)
