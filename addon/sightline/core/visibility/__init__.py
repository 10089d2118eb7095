"""What an observer sees.

It looks through a camera or a `cone`. `ray_grids` covers that view with rays, `occlusion` counts the ones that reach
each target, and `verdicts` tells from that what is visible, and why not. `records` holds the results by name.
A `view_area` is the `isovist` in the level plane through the eye.
"""
