"""What rays meet.

`plane` is the ground, and `geometry` the instanced meshes. A grid of rays goes through the `rasterizer`, loose rays
through the `box_tree`, and level ones through a `section`.
"""
