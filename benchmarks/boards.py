"""the table, rug or door of rendered rooms among the boards that are found, and those rooms' cameras"""

import tempfile
from pathlib import Path

import numpy as np

from blender_tests.truth.rooms import SUBJECTS, render_room
from sightline import api

from .timing import show

ROOMS = 100
WITHIN_PX = 6


def run():
    ranks, cameras = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(ROOMS):
            path = Path(folder) / f"{seed}.png"
            room = render_room(seed, path)
            is_subject = [room.misses(board.corners) < WITHIN_PX for board in api.find_boards(path)]
            ranks.append(is_subject.index(True) if any(is_subject) else np.inf)
            try:
                solution = api.match_photo(path)
            except api.SightlineError:
                continue
            off = abs(solution.focal_px - room.view.focal)
            cameras.append(
                (room.tilt_error(solution.camera), off / room.view.focal, off < 1.96 * solution.focal_sigma_px)
            )
    ranks = np.array(ranks)
    show(f"{ROOMS} rooms: first; among the first three", f"{np.sum(ranks == 0)}; {np.sum(ranks < 3)}")
    for index, subject in enumerate(SUBJECTS):
        of_subject = ranks[index :: len(SUBJECTS)]
        show(f"  {subject}s among the first three", f"{np.sum(of_subject < 3)} of {len(of_subject)}")
    tilt, focal, held = np.array(cameras).T
    medians = f"up {np.median(tilt):.2f}°, focal length {np.median(focal):.2%}"
    show(f"{len(cameras)} matched, medians", f"{medians}; {held.mean():.0%} held by the error bar")
