"""Follows a flat board through footage, in pixels. `calibration.shot` then makes cameras of what it saw.

`following` runs over the frames. In each, a `follower` seeks the `patches` of a key frame by `alignment`, in a
`pyramid`. Where that fails, `searching` looks over the whole frame.
"""
