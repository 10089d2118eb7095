"""What rays meet.

`plane` is the ground, and `geometry` the instanced meshes, whose `cutouts` follow a formula of `opacity`.
A camera's grid of rays goes through the `rasterizer`, which rests on `projection`, `convexity`, `scanlines` and
`small_triangles`, and gives `layers` of `pixel_runs`. Loose rays go through a ray caster (`casting`), which finds its
candidates in a `box_tree`; a few rays try a large shape `chunked`, and those from one point what is `nearby`. Level
rays meet the `segments` of a `section`. Many lines of sight from one eye form a `sight_grid`, into which `soups` of
triangles are drawn. `sides` tells a surface's front from its back, and `triangles` has normals and weights.
"""
