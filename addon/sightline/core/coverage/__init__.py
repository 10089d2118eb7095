"""Which parts of a floor a set of cameras sees, and in how much detail.

`cells` lays a grid on the floor, and `survey` looks at it from every camera. `bands` and `blind_spots` sum up the
result, and `plan` draws it as a page.
"""
