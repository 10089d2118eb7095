"""Mathematics that knows nothing of cameras.

`arrays` has the array types and index arithmetic, `rotations` the rotation matrices, and `polynomials` their roots.
"""
