"""Photos that are solved together.

`groups` says which those are, `ties` edits what joins them, `solving` solves and stores them, `locating` gives
points in space, and `exporting` writes those of the ties.
"""
