"""Proposed cameras, counted again by exact geometry."""

import itertools
import math

import bpy
import numpy as np
import pytest

from blender_tests.truth.plans import OFFICE, SHOP_FLOOR, Plan, along_y, build_two_storeys, poses_of, shell
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh, census
from sightline import api
from sightline.api.suggesting import SuggestRequest, run_suggest

ROOM = Plan("room", 8, 6, shell(8, 6))
TWO_ROOMS = Plan("two rooms", 12, 5, (*shell(12, 5), *along_y(7, (0, 5))))


def model(fov_deg=90, resolution=(1920, 1080), target=(3, 3, 0)):
    return api.add_camera((1, 1, 2), target, resolution=resolution, fov_deg=fov_deg, name="Model")


def eyes_of(proposal):
    return np.array([eye for eye, _ in poses_of(proposal.cameras)])


def codes(proposal):
    return [warning.code for warning in proposal.warnings]


def test_seven_cameras_beat_the_best_of_a_grid_in_the_office(scene):
    """Among candidates 1 m and 15° apart, SciPy's milp proves 91.52% the most (`benchmarks/proposals.py`)."""
    proposal = api.suggest_cameras(OFFICE.build(), model(), count=7, density=125)
    eyes = eyes_of(proposal)
    assert len(eyes) == 7 and eyes[:, 2] == pytest.approx(2.7) and not proposal.warnings
    assert OFFICE.wall_gaps(eyes).max() <= 0.3 and not OFFICE.holds(eyes, margin=0.04).any()
    assert proposal.share == pytest.approx(OFFICE.share(poses_of(proposal.cameras)), abs=1e-3)
    assert proposal.share > 0.9152


def test_the_fewest_for_a_share(scene):
    floor, like = TWO_ROOMS.build(), model()
    for share, fewest in ((0.5, 1), (0.9, 2)):
        proposal = api.suggest_cameras(floor, like, share=share, density=125)
        assert len(proposal.cameras) == fewest and not proposal.warnings
        assert TWO_ROOMS.share(poses_of(proposal.cameras)) >= share


def test_all_of_a_floor(scene):
    proposal = api.suggest_cameras(ROOM.build(), model(), share=1, density=125)
    assert ROOM.share(poses_of(proposal.cameras)) == proposal.share == 1 and len(proposal.cameras) == 2


def test_a_seed_gives_one_plan_and_only_cameras_are_added(scene):
    floor, like = SHOP_FLOOR.build(), model()
    before, place = census()[0], like.matrix_basis.copy()
    plans = [eyes_of(api.suggest_cameras(floor, like, count=3, seed=seed, cell=0.5)).tolist() for seed in (1, 1, 2)]
    assert plans[0] == plans[1] != plans[2] and like.matrix_basis == place and scene.camera is None
    assert [kind for kind, names in census()[0].items() if names != before[kind]] == ["objects", "cameras"]


def test_kept_cameras_stay_and_count(scene):
    floor = TWO_ROOMS.build()
    kept = api.add_camera((0.1, 0.1, 2.7), (3, 2.6, 0), resolution=(1920, 1080), fov_deg=90)
    proposal = api.suggest_cameras(floor, kept, share=0.9, density=125, keep=[kept])
    assert (eyes_of(proposal)[:, 0] > 7).tolist() == [True] and kept.location[:] == pytest.approx((0.1, 0.1, 2.7))
    assert proposal.share == pytest.approx(TWO_ROOMS.share(poses_of([kept, *proposal.cameras])), abs=1e-3)
    enough = api.suggest_cameras(floor, kept, share=0.4, density=125, keep=kept)
    assert enough.cameras == () and enough.share > 0.4 and not enough.warnings


def test_floor_that_is_too_far_from_every_wall_is_named(scene):
    hall = Plan("hall", 12, 12, shell(12, 12), density=300)
    proposal = api.suggest_cameras(hall.build(), model(), density=300, cell=0.2)
    assert codes(proposal) == ["share_not_reached"] and "farther from every wall" in proposal.warnings[0]
    assert proposal.share == pytest.approx(hall.share(poses_of(proposal.cameras), cell=0.2), abs=1e-3)
    # The corner of a picture has that density 4.87 m away, which is 4.05 m over the floor from a bracket of 0.28 m.
    assert 0.8 < proposal.share <= 1 - (12 - 2 * 4.33) ** 2 / 144


def test_floor_that_is_hidden_from_every_mount_is_named(scene):
    floor = TWO_ROOMS.build()
    spots = [add("Spot", location=place) for place in ((0.2, 0.2, 2.5), (6.5, 4.8, 2.5))]
    proposal = api.suggest_cameras(floor, model(), mounts=spots)
    assert codes(proposal) == ["share_not_reached"] and "is hidden from every mount" in proposal.warnings[0]
    assert proposal.share == pytest.approx(6.9 / 11.8, abs=0.003)
    assert {tuple(eye) for eye in eyes_of(proposal).round(4).tolist()} <= {(0.2, 0.2, 2.5), (6.5, 4.8, 2.5)}


def test_a_density_that_nothing_reaches_adds_no_camera(scene):
    proposal = api.suggest_cameras(ROOM.build(), model(), density=1500)
    assert (proposal.cameras, proposal.share, codes(proposal)) == ((), 0, ["share_not_reached"])
    assert "100.0% is farther" in proposal.warnings[0]


def test_more_cameras_than_needed_give_second_views(scene):
    proposal = api.suggest_cameras(ROOM.build(), model(), count=5)
    assert len(proposal.cameras) == 5 and codes(proposal) == ["spare_cameras"]
    assert proposal.share == 1 and proposal.coverage.share(count=2) > 0.95


@pytest.mark.parametrize(("pole_height", "expected"), [(6, 4), (3, 2.94)])
def test_on_poles_at_the_height_or_at_their_tops(scene, pole_height, expected):
    floor = add_floor(20)
    poles = add_collection(
        "Poles", *(add_box("Pole", (x, -9, pole_height / 2), (0.2, 0.2, pole_height)) for x in (-9, 9))
    )
    add_box("Shed", (0, 9, 2.5), (4, 2, 5))
    eyes = eyes_of(api.suggest_cameras(floor, model(), count=2, mounts=poles, mount_height=4))
    gaps = np.abs(np.abs(eyes[:, :2]) - 9).max(axis=1) - 0.1
    assert eyes[:, 2] == pytest.approx(expected) and gaps.min() > 0.05 and gaps.max() < 0.3


@pytest.mark.parametrize("seed", range(4))
def test_one_dome_under_a_ceiling_reaches_the_last_cell(scene, seed):
    floor, ceiling = ROOM.build(), add_box("Ceiling", (4, 3, 3.1), (8, 6, 0.2))
    dome = model(360, (2400, 2400), target=(1, 1, 0))
    proposal = api.suggest_cameras(floor, dome, mounts=ceiling, share=1, density=125, seed=seed)
    ((eye, turn),) = poses_of(proposal.cameras)
    corners = np.array(list(itertools.product((0.05, 7.95), (0.05, 5.95), (0,))))
    assert eye[2] == pytest.approx(2.88) and turn[:, 2] == pytest.approx((0, 0, 1), abs=1e-6)
    assert 2400 / math.pi / np.linalg.norm(corners - eye, axis=1).max() >= 125


def test_a_strip_all_around_stays_level(scene):
    ring = model(360, (8000, 2000), target=(3, 3, 1))
    (hung,) = api.suggest_cameras(ROOM.build(), ring, count=1, cell=0.5).coverage.installations
    assert (hung.tilt_deg, hung.fov_deg) == pytest.approx((0, 360), abs=1e-3)


def test_each_storey_gets_cameras_at_its_own_height(scene):
    floors, like = build_two_storeys(), model()
    proposal = api.suggest_cameras(floors, like, share=0.8, density=125)
    poses = poses_of(proposal.cameras)
    assert {round(eye[2], 3) for eye, _ in poses} == {2.7, 5.9}
    for number, plan, level in ((1, SHOP_FLOOR, 0), (2, OFFICE, 3.2)):
        own = [(eye - (0, 0, level), turn) for eye, turn in poses if 0 < eye[2] - level < 3]
        assert proposal.coverage.on_storey(number).share_at_density == pytest.approx(plan.share(own), abs=1e-3)
    upstairs = api.suggest_cameras(floors, like, count=2, levels=(3, 4), cell=0.5)
    assert eyes_of(upstairs)[:, 2] == pytest.approx(5.9)


def test_on_a_slope_they_hang_at_the_height_over_the_ground(scene):
    floor = add_floor(20, rotation_euler=(0.2, 0, 0))
    add_box("Front", (0, 0, 0), (0.4, 16, 20))
    eyes = eyes_of(api.suggest_cameras(floor, model(), count=4, cell=0.25))
    assert eyes[:, 2] - math.tan(0.2) * eyes[:, 1] == pytest.approx(2.7, abs=0.01)


@pytest.mark.parametrize("winding", [1, -1])
def test_walls_of_one_mesh_with_no_thickness_and_no_roof(scene, winding):
    corners = [(x, y, z) for z in (0, 3) for x, y in ((0, 0), (8, 0), (8, 6), (0, 6))]
    add_mesh("Walls", corners, [(k, (k + 1) % 4, (k + 1) % 4 + 4, k + 4)[::winding] for k in range(4)])
    proposal = api.suggest_cameras(add_floor(8, 6, location=(4, 3, 0)), model(), share=0.85, density=125)
    assert len(proposal.cameras) == 1 and not proposal.warnings and ROOM.share(poses_of(proposal.cameras)) >= 0.85


def test_a_ceiling_under_the_mount_height_is_named(scene):
    add_box("Ceiling", (4, 3, 2.45), (8, 6, 0.1))
    proposal = api.suggest_cameras(ROOM.build(), model(), count=2)
    assert proposal.cameras == () and "if a ceiling is under 2.7 m" in proposal.warnings[0]


def test_in_one_closed_box_they_hang_inside_it_and_not_in_its_pillar(scene):
    floor = add_floor(8)
    add_box("Room", (0, 0, 1.5), (8, 8, 3))
    add_box("Pillar", (0, 0, 1.5), (2, 2, 3))
    proposal = api.suggest_cameras(floor, model(), share=0.95)
    outward = np.abs(eyes_of(proposal)[:, :2]).max(axis=1)
    assert proposal.share >= 0.95 and outward.min() > 1 and outward.max() < 4
    assert proposal.coverage.open_area == pytest.approx(60)


@pytest.mark.parametrize("options", [{"count": 5}, {"share": 1}])
def test_progress_rises_and_cancelling_at_any_step_leaves_nothing(scene, options):
    request = SuggestRequest(floor=ROOM.build(), like=model(), cell=0.5, **options)
    shares = list(run_suggest(request))
    assert np.diff(shares).min() >= -1e-6 and shares[0] >= 0 and 0.9 < shares[-1] <= 1
    before = census()
    for reached in (0, 0.15, 0.94):
        work = run_suggest(request)
        next(share for share in work if share >= reached)
        assert (census() != before) == (reached > 0.9)
        work.close()
        assert census() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 0}, "The number of cameras"),
        ({"count": 501}, "plan the site in parts"),
        ({"share": 95}, "such as 0.95 for 95%"),
        ({"seed": 0.5}, "whole number"),
        ({"mount_height": 5}, "No wall near the floor is 5 m high"),
        ({"mounts": []}, "no free place"),
        ({"like": lambda: add_camera(type="ORTHO")}, "is orthographic"),
        ({"like": lambda: add("Lamp")}, "is not a camera"),
    ],
)
def test_what_is_refused(scene, options, cause):
    options = {"like": model(), **{key: value() if callable(value) else value for key, value in options.items()}}
    floor = ROOM.build()
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        api.suggest_cameras(floor, **options)
    assert census() == before


def test_the_button_adds_cameras_and_their_map_in_one_undo_step(extension):
    extension.sightline.coverage.floor = TWO_ROOMS.build()
    bpy.ops.sightline.add_camera(location=(0.1, 0.1, 2.7), target=(3, 2.6, 0))
    bpy.ops.ed.undo_push()
    before = census()
    assert bpy.ops.sightline.suggest_cameras(share=90) == {"FINISHED"}
    (added,) = bpy.context.selected_objects
    assert added.location.x > 7 and extension.sightline.coverage.heat_map
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert census() == before
