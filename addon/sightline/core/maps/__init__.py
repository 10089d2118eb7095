"""Latitude and longitude on flat maps. A *place* is (latitude, longitude), in degrees on WGS 84.

`projections` flatten places, `tying` fits one to a map's known places, and `frame` then takes places to points in the
world and back.
"""
