"""The kinds of mark, one file each; `kind` says what such a file holds.

Every module here that has `KINDS` is found. The solver, the stored settings, the Add Mark menu, the prompts, the list
and the overlay all follow from that, so a new kind needs no edit elsewhere.
"""

import importlib
import pkgutil

from .kind import MarkKind


def _find_kinds() -> list[MarkKind]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    kinds = [kind for module in modules for kind in getattr(module, "KINDS", ())]
    for field in ("identifier", "number"):
        values = [getattr(kind, field) for kind in kinds]
        if len(set(values)) < len(values):  # files would read one kind's marks as another's
            raise ValueError(f"Two kinds of mark have the same {field}: {values}")
    return sorted(kinds, key=lambda kind: kind.number)


MARK_KINDS = {kind.identifier: kind for kind in _find_kinds()}
