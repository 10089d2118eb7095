"""The scene's surfaces, as the core's geometry.

`cache.snapshot()` gives the current `snapshot`. `reading` takes one from the depsgraph: `shapes` reads the meshes,
`render_rules` tells what would render, and `caveats` collects the warnings. The `caster` casts rays into it.
"""
