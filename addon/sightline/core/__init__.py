"""Geometry and solvers on numpy arrays, free of Blender."""
