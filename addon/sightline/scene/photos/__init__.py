"""Cameras that are matched to photos, and the work done in those photos."""
