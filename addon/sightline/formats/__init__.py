"""Files in and out, as plain values. Each format has a module, and none needs Blender.

All read and write through `files`, which refuses clearly and writes whole or not at all.

Tables: `tables` (CSV), `headings`, `table_layout` and `decimals` make a `number_table`, which `marker_table` and
`point_table` read. `angles`, `colors`, `marker_looks` and `geojson` serve the first.
Lenses: `documents` (YAML, XML, JSON and NPZ), `entries` and `lens_distortion` serve `lens_file`.
Photos: `picture_headers` serves `photo`.
`datasets` and `reports` are packages of their own.
"""
