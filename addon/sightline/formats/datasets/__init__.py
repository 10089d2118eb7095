"""Datasets of labeled pictures, written a frame at a time.

A `folder` takes `frames` as `coco` (with masks from `run_lengths`) or `yolo`, and lists them in its `journal`, by
which `merging` joins several. `cameras` holds a frame's matrices.
"""
