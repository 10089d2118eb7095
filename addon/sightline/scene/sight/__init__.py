"""What observers see, in Blender's terms. The API's requests have checked everything that comes in here.

`observers` says who looks, and through what. `outlook` puts one in the scene, without its `own_parts`.
`visibility` answers for the targets from `choosing` and `grouping`, `masks` for pixels, and `timeline` over frames.
`area` is the view area, `guards` joins several observers, and `walking` moves one.
`coverage` maps a floor and its `zones` with `floor_surveys`. `heat_map` keeps that as a mesh, `plan_picture` draws it,
and `reporting` gathers its report. `installing` makes cameras, `hanging` places one for a click, and `suggesting`
proposes where. A `fingerprint` tells when a map is out of date.
"""
