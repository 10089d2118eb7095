"""Finds where to hang cameras, and how to aim them.

`mounts` are the places, and `aims` tells which pans and tilts show a point from one of them. `choices` counts what
every aim would add, `annealing` chooses among them, `planner` does so on a sample of the floor, and `search` holds
its answers to the whole floor.
"""

DEFAULT_SHARE = 0.95
DEFAULT_MOUNT_HEIGHT = 2.7
