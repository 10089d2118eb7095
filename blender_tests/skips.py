"""Reasons to skip a test."""

import pytest

from . import chromium
from .truth.data import DATA, MISSING

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=MISSING)
needs_chromium = pytest.mark.skipif(not chromium.CHROMIUM, reason=chromium.MISSING)
