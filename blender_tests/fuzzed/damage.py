"""Seeded damage to bytes, to the words of a text, and to a tree of JSON values."""

import copy
import json
import re

# Values at the edges of what numbers, names and quoting allow.
WORDS = (
    *("", " ", "-", "+", ".", ",", ";", '"', '""', "'", "\t", "\r", "\n", "\0", "\\", "(", ")", "[", "]", "{", "}"),
    *("0", "-0", "-1", "1e308", "-1e308", "1e999", "1e-320", "1e-9", "999999999", "90", "-90", "180", "360", "0x10"),
    *("nan", "NaN", ".Nan", "inf", "-Infinity", "null", "true", "1_000", "1,234", "1.234,5", "9" * 400, "9" * 5000),
    *("٣", "²", "½", "−5", "é", "ß", "İ", "\u202e", "\ufeff", "\u2028", "😀", "\\ud800", "°", "′", "″", "N", "W"),
    *("=1+1", "#", "//", "%", "..", "../up", "/root", "C:\\", "&a", "*a", "!!python/object", "<a>", "&amp;", "Total"),
    *("x", "y", "z", "lat", "lon", "size", "color", "shape", "model", "(ft)", "km", "k1", "data", "fisheye"),
)
VALUES = (
    *(None, True, False, 0, -1, 1, 2, 0.5, 1e-12, 1e9, -1e9, 1e308, 10**400, float("nan"), float("inf")),
    *("", "x", "1", "\0", "\ud800", "../up", "a" * 300, [], [[]], [None], [1], [1, 2], ["a", "b"], {}, {"x": 1}),
)
_WORD = re.compile(r"-?\d+(?:\.\d+)?|\w+|\W")


def damaged_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4, 16))):
        start = int(len(data) * rng.random() ** 2)  # headers come first
        stop = start + rng.choice((1, 2, 4, 8, 64))
        match rng.randrange(6):
            case 0:
                del data[start:stop]
            case 1:
                data[start:start] = data[start:stop] * rng.choice((1, 2, 100))
            case 2:
                data[start:stop] = bytes([rng.choice((0, 1, 0x7F, 0x80, 0xFF))]) * (stop - start)
            case 3 if rng.random() < 0.2:
                del data[start:]
            case _:
                data[start : start + 1] = rng.randbytes(1)
    return bytes(data)


def damaged_text(text, rng):
    words = _WORD.findall(text)
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        place = rng.randrange(len(words))
        match rng.randrange(8):
            case 0:
                words[place] = ""
            case 1:
                words[place] = rng.choice(words)
            case 2 if len(words[place]) < 50:  # long runs are what makes a pattern slow
                words[place] = "".join(words[place : place + rng.choice((1, 2, 3))])[:50] * rng.choice((2, 30, 20_000))
            case 3 | 4:
                words[place] += rng.choice(WORDS)
            case _:
                words[place] = rng.choice(WORDS)
    return "".join(words)


def damaged_tree(tree, rng):
    holder = [copy.deepcopy(tree)]
    for _ in range(rng.choice((1, 1, 2, 4))):
        slots = list(_slots(holder))
        parent, key = rng.choice(slots)
        value = parent[key]
        match rng.randrange(6):
            case 0 if parent is not holder:
                del parent[key]
            case 1:
                other, its_key = rng.choice(slots)
                parent[key] = copy.deepcopy(other[its_key])
            case 2 | 3 if isinstance(value, float):
                parent[key] = value * rng.choice((0, -1, 1.01, 1e-6, 1e6))
            case _:
                parent[key] = copy.deepcopy(rng.choice(VALUES))
    return holder[0]


def _slots(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _slots(node[key])


def damaged_text_file(text, rng):
    if rng.random() < 0.1:
        return damaged_bytes(text.encode(), rng)
    return damaged_text(text, rng).encode()


def damaged_json_file(tree, rng):
    if rng.random() < 0.3:
        return damaged_text_file(json.dumps(tree), rng)
    return json.dumps(damaged_tree(tree, rng)).encode()
