"""Readers for the values of options. They check a value's form, and leave its meaning to the job's request."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable


def numbers_like(form: str) -> Callable[[str], tuple[float, ...]]:
    """Reads as many numbers as a form such as "PX,PY=X,Y,Z" has names."""
    count = len(re.split("[,=]", form))

    def read(text: str) -> tuple[float, ...]:
        try:
            values = tuple(float(part) for part in re.split("[,=]", text))
        except ValueError:
            values = ()
        if len(values) != count:
            raise ArgumentTypeError(f"{text.strip()!r} is not of the form {form}")
        return values

    return read


def named_pixel(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, pixel = text.rpartition("=")
    if not name:
        raise ArgumentTypeError(f"{text.strip()!r} is not of the form NAME=PX,PY")
    return name.strip(), numbers_like("PX,PY")(pixel)


def side_length(text: str) -> float | None:
    if text.lower() in ("?", "none", "unknown"):
        return None
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f'{text!r} is not a length, nor "unknown"') from None


def frame_range(text: str) -> range:
    found = re.fullmatch(r"(?P<first>-?\d+)(-(?P<last>-?\d+))?", text.strip())
    if found is None:
        raise ArgumentTypeError(f"{text.strip()!r} is not a frame, nor a range such as 1-250")
    last = found["last"] or found["first"]
    return range(int(found["first"]), int(last) + 1)


def share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"{text.strip()!r} is not a share such as 0.95 or 95%") from None
