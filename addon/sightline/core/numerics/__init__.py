"""Mathematics that knows nothing of cameras.

`arrays` has the array types and index arithmetic, `rotations` the rotation matrices, `polynomials` their roots,
`runs` the unbroken stretches among frames, and `srgb` the transfer function of colors.
"""
