"""Mathematics that knows nothing of cameras.

`arrays` has the array types and index arithmetic, `rotations` the rotation matrices, `polynomials` their roots, and
`runs` the unbroken stretches among frames.
"""
