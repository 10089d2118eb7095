"""Pictures as arrays of (rows, columns, channels), with the top row first.

`sampling` reads and warps them, and `canvas` draws on them. `edges` traces one edge from rough clicks, and `segments`
finds all the straight ones, from `edgels`. `quads` closes those into four-sided outlines.
"""
