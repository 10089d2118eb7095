"""Which parts of a floor a set of cameras sees, and in how much detail.

`cells` lays a grid on the floor, `open_floor` and `storeys` sort its cells, and `survey` looks at them from every
camera. `bands`, `blind_spots`, `zones` and `schedule` sum up the `result`. `plan` draws it as a picture, and `dossier`
holds all that a report shows; `page` serves both. `footprint` is one camera's reach, and `proposing` places cameras.
`roofs` and `furniture` tell what faces up but is no floor, by the `adjacency` of cells.
"""
