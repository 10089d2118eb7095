"""cameras on masts over the town, beside a Cycles index render and a scene.ray_cast loop timed on a sample"""

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from blender_tests.truth.render import rendered_pixels
from blender_tests.truth.scenes import add_camera
from blender_tests.truth.town import build_town
from sightline import api
from sightline.scene.sight import floor_surveys
from sightline.scene.surfaces import cache

from .timing import compare, seconds, show

SAMPLE = 400


def count_by_ray_cast(scene, cameras, points):
    """Casts only the rays that lie in a camera's frame, as a careful script would."""
    depsgraph, counts = bpy.context.evaluated_depsgraph_get(), []
    for point in map(Vector, points):
        counts.append(0)
        for camera in cameras:
            x, y, depth = world_to_camera_view(scene, camera, point)
            if 0 <= x <= 1 and 0 <= y <= 1 and 0 < depth < camera.data.clip_end:
                sight = point - camera.location
                counts[-1] += not scene.ray_cast(
                    depsgraph, camera.location, sight.normalized(), distance=sight.length - 0.05
                )[0]
    return counts


def forget_all():
    cache.clear()
    floor_surveys.forget()


def run():
    scene = build_town()
    town_camera = scene.camera
    floor, half = bpy.data.objects["Ground"], bpy.data.objects["Ground"].dimensions.x / 2
    masts = [(x * half, y * half, 55) for x in (-0.9, 0.9) for y in (-0.9, 0.9)]
    cameras = [add_camera(mast, np.multiply(mast, (0.4, 0.4, 0)), lens=28, clip_end=2000) for mast in masts]

    def cost(count, side):
        return seconds(lambda: api.coverage(cameras[:count], floor, cell=2 * half / side), 3, before=forget_all)

    whole, found = cost(4, 500), api.coverage(cameras, floor, cell=half / 250)
    sample, counts = np.random.default_rng(0).choice(len(found.points), SAMPLE), []
    loop = (
        seconds(lambda: counts.extend(count_by_ray_cast(scene, cameras, found.points[sample])))
        * len(found.points)
        / SAMPLE
    )
    scene.camera = town_camera
    render = seconds(lambda: rendered_pixels(scene), 3)
    compare(f"4 cameras, {len(found.points):,} cells, nothing cached", whole, render, "Cycles index render")
    compare("  the same", whole, loop, "ray_cast loop")
    show("  sampled cells with the same count", f"{np.mean(found.count[sample] == counts):.1%}")

    def move():
        cameras[0].location.x += 1

    moved = seconds(lambda: api.coverage(cameras, floor, cell=half / 250), 3, before=move)
    compare("  after one camera has moved", moved, render, "Cycles index render")
    show("four times the cells", f"time × {whole / cost(4, 250):.2f}")
    show("four times the cameras", f"time × {whole / cost(1, 500):.2f}")
