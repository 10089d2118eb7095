"""Which text Blender draws wrongly. It sets one glyph for each character, from left to right."""

import re
import unicodedata
from functools import cache

# Their letters join, stack or change places, as only a shaping engine does it.
_SHAPED_SCRIPTS = frozenset(
    "BALINESE BENGALI DEVANAGARI GUJARATI GURMUKHI JAVANESE KANNADA KHMER MALAYALAM MONGOLIAN MYANMAR ORIYA "  # noqa: SIM905
    "SINHALA TAMIL TELUGU TIBETAN".split()
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_JOINERS = "\u200d"  # which makes one emoji of several


def as_lettered(label: str) -> str:
    """On one line, with each accent in its letter where Unicode has such a letter."""
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", label).split()))


def has_ink(character: str) -> bool:
    """Spaces, joiners and variation selectors have none."""
    category = unicodedata.category(character)
    return not (category[0] == "Z" or category == "Cf" or unicodedata.name(character, "").startswith("VARIATION"))


@cache
def unshaped_script(character: str) -> str | None:
    """The name of its script, if a text with this character comes out wrong."""
    script = unicodedata.name(character, "").partition(" ")[0]
    if unicodedata.bidirectional(character) in ("R", "AL") or script in _SHAPED_SCRIPTS:
        return script.title()
    if script == "REGIONAL" or character in _JOINERS:
        return "an emoji of several parts"
    if unicodedata.category(character) in ("Mn", "Mc") and script != "VARIATION":
        return "an accent that stands alone" if script == "COMBINING" else script.title()
    return None
