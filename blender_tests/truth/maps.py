"""A real terrain, and heights and projections that share no code with Sightline's."""

import bpy
import numpy as np
from matplotlib import cbook
from pyproj import Transformer

from .scenes import add

METERS_PER_DEGREE = 111_319.49


def projected(system, places):
    """(latitude, longitude) rows as (east, north), by PROJ."""
    latitudes, longitudes = np.transpose(places)
    return np.column_stack(Transformer.from_crs("EPSG:4326", system, always_xy=True).transform(longitudes, latitudes))


class Terrain:
    """The Jacksboro fault in Tennessee, from the USGS by way of matplotlib: about 30 km across, and true to scale."""

    def __init__(self, step=1):
        dem = cbook.get_sample_data("jacksboro_fault_dem.npz")
        self.heights = dem["elevation"][::-1][::step, ::step].astype(float)
        rows, columns = self.heights.shape
        self.south_west = np.array([min(dem["ymin"], dem["ymax"]), dem["xmin"]], dtype=float)
        self.north_east = self.south_west + np.array([rows - 1, columns - 1]) * step * float(dem["dx"])
        middle = (self.south_west[0] + self.north_east[0]) / 2
        north, east = (self.north_east - self.south_west) * METERS_PER_DEGREE
        self.size = np.array([east * np.cos(np.radians(middle)), north])
        x, y = np.meshgrid(*(np.linspace(-0.5, 0.5, count) * side for count, side in zip((columns, rows), self.size)))
        first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
        lower = np.column_stack([first, first + 1, first + columns + 1])
        upper = np.column_stack([first, first + columns + 1, first + columns])
        mesh = bpy.data.meshes.new("Terrain")
        mesh.from_pydata(
            np.dstack([x, y, self.heights]).reshape(-1, 3).tolist(), [], np.vstack([lower, upper]).tolist()
        )
        mesh.shade_smooth()
        self.object = add("Terrain", mesh)

    def point_of(self, places):
        """(x, y) of each (latitude, longitude)."""
        return ((np.asarray(places) - self.south_west) / (self.north_east - self.south_west) - 0.5)[
            ..., ::-1
        ] * self.size

    def known_places(self):
        return [(tuple(place), (*self.point_of(place), 0)) for place in (self.south_west, self.north_east)]

    def random_places(self, count, seed=0):
        return np.random.default_rng(seed).uniform(self.south_west, self.north_east, (count, 2))

    def height_at(self, points):
        """On the triangle that each (x, y) lies in."""
        last = np.array(self.heights.shape[::-1]) - 1
        grid = (np.asarray(points)[:, :2] / self.size + 0.5) * last
        cell = np.minimum(grid.astype(int), last - 1)
        (across, up), (column, row) = (grid - cell).T, cell.T
        start, end = self.heights[row, column], self.heights[row + 1, column + 1]
        corner = np.where(across > up, self.heights[row, column + 1], self.heights[row + 1, column])
        return start + (corner - start) * np.maximum(across, up) + (end - corner) * np.minimum(across, up)
