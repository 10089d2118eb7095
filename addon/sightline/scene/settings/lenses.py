"""A lens in a .blend."""

from ...core.camera.lenses import Perspective
from .exact import Exact, KeepsDigits


class StoredLens:
    """Reads and writes two properties as one lens: `name` holds its terms, and `name_further` its further terms."""

    def __init__(self, name: str) -> None:
        self._terms = Exact(name)
        self._further_terms = Exact(f"{name}_further")

    def __get__(self, group: KeepsDigits | None, owner: type) -> Perspective:
        if group is None:
            return self  # type: ignore[return-value]
        return Perspective.of_terms(self._terms.__get__(group, owner), self._further_terms.__get__(group, owner))

    def __set__(self, group: KeepsDigits, lens: Perspective) -> None:
        self._terms.__set__(group, lens.terms)
        self._further_terms.__set__(group, lens.further_terms)
