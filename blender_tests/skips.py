"""Reasons to skip a test."""

import pytest

from .truth.data import DATA, MISSING

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=MISSING)
