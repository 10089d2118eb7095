"""Markers: objects whose drivers keep their size in the picture, with or without Sightline.

`adding` makes them in a checked `style`, and `table` places and lists the rows of a file. `styling` keeps each in step
with its settings: a mesh from `models` and `shapes`, and the constraints in `sizing`, which read the hidden `rigs`.
`view_rig` and `ground_rig` have those objects' equations, written as `drivers`.
"""
