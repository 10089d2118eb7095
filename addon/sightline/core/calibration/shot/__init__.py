"""A camera for each frame of footage, from what `core.tracking` saw of a board. Start at `solve`.

A few frames and the marked corners give the lens and the board (`bundle`). Each frame's pose follows (`poses`), and its
error bar when that is asked for (`frame_errors`).
"""
