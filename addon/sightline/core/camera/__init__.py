"""The one model of pixel to ray and back, for scene cameras, photos, viewports and the solver.

`model` is a posed camera and `lenses` its kinds of lens. `pinhole` and `distortion` hold the perspective equations,
which `batch` applies to many cameras at once. `datasheet` turns a maker's figures into a lens. `overlay_depth` is the
depth law of flat markers.
"""
