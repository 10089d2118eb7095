"""What an observer sees.

It looks through a camera or a `cone`, at `targets`. Two tests give `verdicts`: of `points`, and of `surfaces`. For
the second, `ray_grids` covers the view with rays, `occlusion` counts those that reach each target in a `depth_buffer`,
`specks` judges what they miss, and `cropping` what the view cuts off. `label_images` keeps the picture, and `records`
the results by name. A `view_area` is the `isovist` in the level plane through the eye. `occluders` finds what
hides each of many points, which also gives a `sketch` of a picture. `surroundings` finds the walls around an eye.
"""
