"""Cameras are proposed for a random floor plan in a messy file, and counted again by exact geometry."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from blender_tests.truth.plans import poses_of, random_plan
from blender_tests.truth.scenes import add, add_box, add_collection
from sightline import api


def trial(seed, folder):
    rng = np.random.default_rng([seed, 5])
    plan = random_plan(rng)
    meters = rng.choice([1, 1, 0.01, 0.3048])
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = meters
    bpy.context.scene.render.resolution_percentage = int(rng.choice([25, 100]))
    if rng.random() < 0.3:
        api.set_site_origin((642_700, 8_304_300, 1100))
    # Quarter turns keep the cells' centers off the faces.
    turn = Matrix.Rotation(rng.integers(4) * math.pi / 2, 4, "Z")
    placement = Matrix.Translation(rng.uniform(-200, 200, 3) / meters) @ turn @ Matrix.Scale(1 / meters, 4)
    _build(plan, placement, rng)
    eye, target = (np.array(placement, float) @ (x, 1, z, 1) for x, z in ((1, 2), (3, 0)))
    places = (api.site_origin() + point[:3] for point in (eye, target))
    api.add_camera(*places, resolution=(1920, 1080), fov_deg=plan.fov_deg, name="Model")
    if rng.random() < 0.5:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "plan.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(folder / "plan.blend"))

    goal = {"count": plan.count} if rng.random() < 0.6 else {"share": rng.uniform(0.5, 0.9)}
    objects = bpy.data.objects
    proposal = api.suggest_cameras(
        objects["Floor"], objects["Model"], density=plan.density, mount_height=2.7 / meters, seed=seed, **goal
    )
    back = np.array(placement.inverted(), float)
    poses = [((back @ (*eye, 1))[:3], np.array(turn)[:3, :3].T @ axes) for eye, axes in poses_of(proposal.cameras)]
    eyes = np.array([eye for eye, _ in poses])
    assert np.abs(eyes[:, 2] - 2.7).max() < 1e-3 and plan.wall_gaps(eyes).max() <= 0.3, eyes
    assert not plan.holds(eyes, margin=0.01).any(), eyes
    assert abs(proposal.share - plan.share(poses)) < 0.002, (proposal.share, plan.share(poses))
    assert len(poses) == goal["count"] if "count" in goal else proposal.share >= goal["share"]
    assert {warning.code for warning in proposal.warnings} <= {"spare_cameras"}, proposal.warnings
    return "right"


def _build(plan, placement, rng):
    """Under an animated parent, with some walls instanced and some mirrored, beside a box that does not render."""
    floor = plan.build()
    walls = [obj for obj in bpy.data.objects if obj != floor]
    for wall in walls:
        wall.scale.x *= rng.choice([1, -1])
    add_collection("Instanced", *(wall for wall in walls if rng.random() < 0.4), linked=False)
    add("Walls", instance_type="COLLECTION", instance_collection=bpy.data.collections["Instanced"])
    add_box("Proxy", (plan.width / 2, plan.depth / 2, 1.5), (2, 2, 3), hide_render=True)
    children = list(bpy.context.scene.objects)
    site = add("Site")
    for child in children:
        child.parent = site
    site.keyframe_insert("location", frame=1)
    site.matrix_basis = placement
    site.keyframe_insert("location", frame=5)
    bpy.context.scene.frame_set(5)
