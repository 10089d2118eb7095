"""Markers: objects whose drivers keep their size in the picture, with or without Sightline; and `sets` of them.

`adding` makes them in a checked `style`, at their `places`. `styling` keeps each in step with its settings: a mesh from
`models` and `shapes` in `materials`, and the constraints in `sizing`, which read the hidden `rigs`. `view_rig` and
`ground_rig` have those objects' equations, written as `drivers`. `hand_edits` follows what users do to markers and
their grounds, and `caveats` tells of what it cannot follow.

`listing` reads single markers and sets alike, for `exporting` and for `terrain`, which drops them onto surfaces.
`importing` finds where the rows of a `table` land, and `remapping` keeps places on a map that is georeferenced again.
"""
