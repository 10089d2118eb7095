"""Markers: objects whose drivers keep their size in the picture, with or without Sightline.

`adding` makes them in a checked `style`, at the `places` that it or a `table` gives. `styling` keeps each in step with
its settings: a mesh from `models` and `shapes`, and the constraints in `sizing`, which read the hidden `rigs`.
`view_rig` and `ground_rig` have those objects' equations, written as `drivers`. `hand_edits` follows what users do to
markers and their grounds, and `caveats` tells of what it cannot follow.
"""
