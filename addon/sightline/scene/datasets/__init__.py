"""Datasets of the scene.

`labeling` finds a picture's labels, and warns of `gatherings`. `pictures` renders and saves, and `recording` files all.
"""
