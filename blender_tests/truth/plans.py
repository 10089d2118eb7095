"""Floor plans made of upright boxes, and what pinhole cameras see in them by exact geometry."""

import math
from dataclasses import dataclass

import bpy
import numpy as np

from .scenes import add_box, add_collection, add_floor

HIGH = 3.0


@dataclass(frozen=True)
class Plan:
    name: str
    width: float
    depth: float
    boxes: tuple  # x0, y0, x1, y1 and height
    count: int = 0  # of cameras that cover about 90%
    fov_deg: float = 90
    density: float = 125

    def build(self, level=0.0):
        """Returns the floor."""
        for x0, y0, x1, y1, height in self.boxes:
            middle = ((x0 + x1) / 2, (y0 + y1) / 2, level + height / 2)
            add_box("Wall" if height == HIGH else "Furniture", middle, (x1 - x0, y1 - y0, height))
        return add_floor(self.width, self.depth, location=(self.width / 2, self.depth / 2, level))

    def holds(self, points, margin=0.0):
        x0, y0, x1, y1, height = np.array(self.boxes).T
        x, y, z = np.asarray(points).T[..., None]
        return ((x > x0 - margin) & (x < x1 + margin) & (y > y0 - margin) & (y < y1 + margin) & (z < height)).any(
            axis=1
        )

    def open_cells(self, size):
        x, y = np.meshgrid(np.arange(size / 2, self.width, size), np.arange(size / 2, self.depth, size))
        points = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])
        return points[~self.holds(points)]

    def wall_gaps(self, points):
        """From each point to the nearest wall, in plan."""
        walls = np.array([box for box in self.boxes if box[4] == HIGH])
        places = np.asarray(points)[:, None, :2]
        return np.linalg.norm(places - np.clip(places, walls[:, :2], walls[:, 2:4]), axis=2).min(axis=1)

    def in_sight(self, eye, points):
        offsets = np.where(points == eye, 1e-12, points - eye)
        is_clear = np.ones(len(points), dtype=bool)
        for x0, y0, x1, y1, height in self.boxes:
            shares = np.array([np.subtract((x0, y0, -1), eye) / offsets, np.subtract((x1, y1, height), eye) / offsets])
            is_clear &= np.maximum(shares.min(axis=0).max(axis=1), 0) >= np.minimum(shares.max(axis=0).min(axis=1), 1)
        return is_clear

    def in_picture(self, eye, rotation, points, resolution=(1920, 1080)):
        """And at the density. The rotation is that of Blender's camera."""
        focal = resolution[0] / 2 / math.tan(math.radians(self.fov_deg) / 2)
        right, up, back = ((points - eye) @ rotation).T
        is_framed = (np.abs(right) * focal <= -back * resolution[0] / 2) & (
            np.abs(up) * focal <= -back * resolution[1] / 2
        )
        return is_framed & (focal >= -back * self.density)

    def share(self, poses, cell=0.1):
        points = self.open_cells(cell)
        seen = [self.in_picture(eye, rotation, points) & self.in_sight(eye, points) for eye, rotation in poses]
        return float(np.any(seen, axis=0).mean())


def poses_of(cameras):
    bpy.context.view_layer.update()
    return [(matrix[:3, 3], matrix[:3, :3]) for matrix in (np.array(each.matrix_world, float) for each in cameras)]


def shell(width, depth):
    return (
        (-0.2, -0.2, width + 0.2, 0, HIGH),
        (-0.2, depth, width + 0.2, depth + 0.2, HIGH),
        (-0.2, 0, 0, depth, HIGH),
        (width, 0, width + 0.2, depth, HIGH),
    )


def along_x(y, *stretches):
    return tuple((start, y - 0.1, stop, y + 0.1, HIGH) for start, stop in stretches)


def along_y(x, *stretches):
    return tuple((x - 0.1, start, x + 0.1, stop, HIGH) for start, stop in stretches)


def pillars(xs, ys, half=0.2):
    return tuple((x - half, y - half, x + half, y + half, HIGH) for x in xs for y in ys)


OFFICE = Plan(
    "office",
    24,
    14,
    (
        *shell(24, 14),
        *along_x(9, (0, 4), (5.2, 10), (11.2, 13)),
        *along_y(6, (9, 14)),
        *along_y(13, (9, 14)),
        *along_y(18, (0, 3), (4.2, 6)),
        *along_x(6, (18, 24)),
        *along_y(20, (9, 11), (12.2, 14)),
        *along_x(9, (20, 24)),
        *pillars((6, 12), (4.5,)),
    ),
    count=7,
)
PLANS = (
    OFFICE,
    Plan(
        "shop",
        18,
        12,
        (*shell(18, 12), *((x, 3, x + 0.8, 9, 1.6) for x in (3, 6.5, 10)), (14, 1, 17, 2, 1), *along_x(8, (14, 18))),
        count=4,
    ),
    Plan(
        "warehouse",
        30,
        18,
        (*shell(30, 18), *((x, y, x + 9, y + 1, HIGH) for x in (3, 15) for y in (3.5, 8.5, 13.5))),
        count=4,
        density=62.5,
    ),
    Plan("garage", 32, 16, (*shell(32, 16), *pillars((6.4, 12.8, 19.2, 25.6), (5, 11), 0.3)), count=7, fov_deg=80),
    Plan(
        "school",
        27,
        11,
        (
            *shell(27, 11),
            *along_x(3, (0, 1), (2.2, 10), (11.2, 19), (20.2, 27)),
            *along_y(9, (3, 11)),
            *along_y(18, (3, 11)),
        ),
        count=4,
        fov_deg=100,
        density=80,
    ),
    Plan(
        "gallery",
        20,
        20,
        (
            *shell(20, 20),
            (7, 7, 13, 13, HIGH),
            *along_x(4, (0, 5)),
            *along_y(16, (0, 5)),
            *along_x(16, (14, 20)),
            *along_y(4, (15, 20)),
        ),
        count=8,
        fov_deg=70,
        density=160,
    ),
)


def random_plan(rng):
    """Partitions, pillars and furniture on a raster of 0.1 m, so that no cell's center lies in a face."""
    width, depth = rng.integers(8, 18), rng.integers(6, 12)
    boxes = list(shell(width, depth))
    for _ in range(rng.integers(2, 7)):
        x, y = rng.uniform((0, 0), (width - 1, depth - 1)).round(1)
        long = round(rng.uniform(2, 6), 1)
        across, deep, height = ((long, 0.2, HIGH), (0.2, long, HIGH), (0.4, 0.4, HIGH), (1.6, 0.8, 1.2))[
            rng.integers(4)
        ]
        boxes.append((x, y, min(x + across, width), min(y + deep, depth), height))
    return Plan("random", width, depth, tuple(boxes), rng.integers(1, 5), rng.uniform(50, 115), rng.choice([62.5, 125]))


SHOP_FLOOR = Plan(
    "shop floor",
    24,
    14,
    (
        *along_x(-0.1, (-0.2, 10), (13, 24.2)),
        *shell(24, 14)[1:],
        *along_y(18, (6, 10), (11.2, 14)),
        *along_x(6, (18, 24)),
        *((x, 6, x + 0.8, 11, 1.6) for x in (3, 7, 11)),
        (15, 1.5, 18, 2.3, 1),
    ),
)


def build_two_storeys():
    """A shop under an office. Returns the collection of their floors."""
    floors = [SHOP_FLOOR.build(), OFFICE.build(level=3.2)]
    add_box("Slab", (12, 7, 3.09), (24.4, 14.4, 0.18))
    return add_collection("Floors", *floors)
