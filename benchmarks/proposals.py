"""proposed cameras on six floor plans, beside the exact optimum over a grid of candidates (SciPy's milp)"""

import math
import time

import bpy
import numpy as np
from mathutils import Euler
from scipy import optimize, sparse

from blender_tests.truth.plans import HIGH, PLANS, poses_of
from sightline import api

from .timing import compare, show

MOUNT_HEIGHT = 2.7
BRACKET = 0.2
TIME_LIMIT = 300
PANS = range(0, 360, 15)
TILTS = (15, 30, 45, 60)


def grid_mounts(plan):
    """At most 1 m apart around every wall, from corner to corner."""
    eyes = []
    for x0, y0, x1, y1, height in plan.boxes:
        if height == HIGH:
            xs, ys = (
                np.linspace(a, b, math.ceil(b - a) + 1)
                for a, b in ((x0 - BRACKET, x1 + BRACKET), (y0 - BRACKET, y1 + BRACKET))
            )
            eyes += [(x, y) for x in xs for y in ys[[0, -1]]] + [(x, y) for x in xs[[0, -1]] for y in ys[1:-1]]
    eyes = np.clip(eyes, BRACKET, (plan.width - BRACKET, plan.depth - BRACKET))
    eyes = np.column_stack([eyes, np.full(len(eyes), MOUNT_HEIGHT)])
    eyes = np.unique(eyes[~plan.holds(eyes, margin=0.05) & (plan.wall_gaps(eyes) < 0.3)].round(3), axis=0)
    return eyes


def exact_optimum(plan):
    """Its poses, its share of the 0.5 m cells, the seconds that `milp` alone takes, and whether it finished.

    If it did not, the share is its upper bound, and the poses are the best that it had.
    """
    cells = plan.open_cells(0.5)
    turns = [np.array(Euler(np.radians((90 - tilt, 0, pan))).to_matrix()) for tilt in TILTS for pan in PANS]
    poses, rows = [], []
    for eye in grid_mounts(plan):
        seen = np.array([plan.in_picture(eye, turn, cells) for turn in turns]) & plan.in_sight(eye, cells)
        poses += [(eye, turn) for turn in turns]
        rows.append(seen)
    kept, sees = undominated(np.concatenate(rows))
    candidates = len(kept)
    is_candidate = np.arange(candidates + len(cells)) < candidates
    constraints = [
        optimize.LinearConstraint(
            sparse.hstack([sparse.csr_array(sees.T.astype(float)), -sparse.eye(len(cells))]), lb=0
        ),
        optimize.LinearConstraint(is_candidate.astype(float), ub=plan.count),
    ]
    start = time.perf_counter()
    options = {"time_limit": TIME_LIMIT}
    found = optimize.milp(
        -1.0 * ~is_candidate, constraints=constraints, integrality=is_candidate, bounds=(0, 1), options=options
    )
    taken = time.perf_counter() - start
    chosen = [poses[index] for index in kept[found.x[:candidates] > 0.5]]
    return chosen, math.floor(1e-6 - found.mip_dual_bound) / len(cells), taken, found.success


def undominated(sees):
    """Without the candidates that see only a part of what another does, which makes `milp` much quicker."""
    sees, kept = np.unique(sees, axis=0, return_index=True)
    numbers = sees.astype(np.float32)
    is_best = np.concatenate(
        [((part @ numbers.T) == part.sum(axis=1)[:, None]).sum(axis=1) == 1 for part in np.array_split(numbers, 20)]
    )
    return kept[is_best], sees[is_best]


def propose(plan, seed=0):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    floor = plan.build()
    like = api.add_camera((1, 1, 2), (3, 3, 0), resolution=(1920, 1080), fov_deg=plan.fov_deg)
    start = time.perf_counter()
    proposal = api.suggest_cameras(floor, like, count=plan.count, density=plan.density, seed=seed)
    return proposal, time.perf_counter() - start


def run():
    leads = []
    for plan in PLANS:
        proposal, ours = propose(plan)
        poses, optimum, theirs, is_proved = exact_optimum(plan)
        counted = plan.share(poses_of(proposal.cameras))
        leads.append((counted - optimum, counted - plan.share(poses)))
        peer = "milp" if is_proved else "milp, stopped with a bound"
        compare(f"{plan.name}, {plan.width} × {plan.depth} m, {plan.count} cameras", ours, theirs, peer)
        show("  share: reported, and counted on 0.1 m cells", f"{proposal.share:.2%}, {counted:.2%}")
        show("  milp's: on its own cells, and counted the same", f"{optimum:.2%}, {plan.share(poses):.2%}")
    for name, points in zip(("on its own cells", "counted the same"), 100 * np.transpose(leads)):
        show(f"points over milp's share {name}", f"mean {points.mean():.2f}, least {points.min():.2f}")
