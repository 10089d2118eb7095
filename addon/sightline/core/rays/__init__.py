"""What rays meet.

`plane` is the ground, and `geometry` the instanced meshes. A camera's grid of rays goes through the `rasterizer`,
which rests on `scanlines`. Loose rays go through a ray caster (`casting`), which finds its candidates in a `box_tree`.
Level rays meet the `segments` of a `section`.
"""
