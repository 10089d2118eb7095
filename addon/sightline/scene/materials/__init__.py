"""What materials let a camera's ray through.

`shaders` turns a material into a formula of opacity. It follows links with `node_paths`, reads numbers with
`node_values` and `node_math`, and leaves images to `textures`.
"""
