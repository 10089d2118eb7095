"""Geometry and solvers on numpy arrays in float64, free of Blender.

`camera` takes pixels to rays, `rays` meets them with geometry, and `images` samples and draws pictures.
`calibration`, `tracking`, `visibility`, `coverage`, `markers` and `maps` build on those.
`numerics` and `jobs` lie under them all.
"""
