"""Marker sets: one object whose `points` are the markers, which Geometry Nodes draw with or without Sightline.

`nodes` builds that node group from `view_nodes`, `model_nodes` and `label_nodes`. `styling` gives the modifier its
inputs, among them the `letters` of the labels. `baking` stores their fades, and `freshness` tells when those are old.
`making` adds a set, `regrouping` moves markers into and out of one, and `chosen_points` edits its points. `texts` keeps
the labels, `views` reads the camera as the nodes have it, and `caveats` tells what is amiss.
"""
