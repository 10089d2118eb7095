"""Files in and out, as plain values. Each format has a module, and none needs Blender.

All read and write through `files`, which refuses clearly and writes whole or not at all. CSV goes through `tables`
and `decimals`; `marker_table` is a short example to follow.
"""
