"""What observers see, in Blender's terms. The API's requests have checked everything that comes in here.

`observers` says who looks, and through what. `visibility` answers for objects, and `timeline` over frames. `area` is
the view area, and `walking` moves an observer. `coverage` maps a floor, which `heat_map` keeps as a mesh and
`plan_picture` draws.
"""
