"""Pictures as arrays of (rows, columns, channels), with the top row first.

`sampling` reads and warps them, `edges` traces an edge to a fraction of a pixel, and `canvas` draws on them.
"""
