"""A camera from marks on a photo, and how far to trust it. Start at `solve`.

What is known:   `marks/` (a file for each kind), `photo_marks`, `given_marks`, `missing`, `ground`, `lens_options`
With no clicks:  `automatic` (lines, by their `directions`), `boards`
The problem:     `parameters` (the unknowns), `problem` (their residuals), `priors`, `single_photo` (one photo's)
First guesses:   `starts`, and `ransac` over `minimal_solvers`, from a `sketch` of the marks; `placement` completes them
The best fit:    `refinement` (by the `normal_equations`) finds the `minima`, and then `outliers`; `search` runs it all
Error bars:      `uncertainty`, from the marks' noise and from the `assumptions`
More pictures:   `together/` (photos and their ties), `shot/` (footage), with `joint_errors` and `remembered`
Afterward:       `diagnosis` and `misfit`, `snap`, `measure`, `sun`, `rectify`, `field`
"""
