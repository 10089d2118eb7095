"""The scene's surfaces, as the core's geometry.

`rendered` gives a `snapshot` of what renders. It takes the viewport's from the `cache` where there is `agreement`,
and else asks for the `render_graph`. `reading` takes one from either depsgraph: `shapes` reads the meshes,
`layer_flags` the collections, and `caveats` collects the warnings. The `caster` casts rays into it.
`finishes` reads the materials that matter to `see_through`, which opens a snapshot's clear surfaces and holes.
`for_picking` keeps a snapshot while only markers are added, and `shape_casting` serves the caster.
"""
