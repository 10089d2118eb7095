"""a board tracked through real and rendered footage, beside Blender's own tracker"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.data import DATA, MISSING, mire
from blender_tests.truth.footage import (
    BOARD,
    BOX,
    dot_misses_px,
    drawn_frames,
    hand_held,
    misses_px,
    render_shot,
    save_movie,
)
from blender_tests.truth.scenes import blender_pixels
from sightline import api

from .matching import empty_file
from .timing import compare, seconds, show

# Its motion models: the default one, and the one that suits points on a plane.
BLENDER_MODELS = ("Loc", "Perspective")
PEAK_MEMORY = """
import json, os, pathlib, sys
from sightline import api
track = api.track_board(sys.argv[1], json.loads(sys.argv[2]))
kilobytes = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(len(track.lost), int(kilobytes) // 1000, flush=True)
os._exit(0)
"""


def blender_tracks(path, pixels, model):
    """(frames, points, 2), and NaN once a track is lost. Also the seconds that they took."""
    bpy.ops.wm.read_factory_settings()
    clip = bpy.data.movieclips.load(str(path))
    bpy.context.scene.frame_end = clip.frame_duration
    settings = clip.tracking.settings
    settings.default_motion_model = model
    settings.use_default_normalization = model != "Loc"
    size = np.array(clip.size)
    area = bpy.context.screen.areas[0]
    area.type = "CLIP_EDITOR"
    area.spaces.active.clip = clip
    for pixel in pixels:
        track = clip.tracking.tracks.new(frame=1)
        track.markers[0].co = pixel / size * (1, -1) + (0, 1)
        track.select = True
    with bpy.context.temp_override(area=area):
        taken = seconds(lambda: bpy.ops.clip.track_markers(sequence=True))
    found = np.full((clip.frame_duration, len(pixels), 2), np.nan)
    for index, track in enumerate(clip.tracking.tracks):
        for marker in track.markers:
            if not marker.mute and 1 <= marker.frame <= len(found):
                found[marker.frame - 1, index] = (np.multiply(marker.co, (1, -1)) + np.array((0, 1))) * size
    return found, taken


def real_footage():
    path, corners, dots = mire()
    ours = seconds(lambda: api.track_board(path, corners), 3, before=empty_file)
    misses = dot_misses_px(bpy.context.scene.camera, dots)
    lost = sum(frame.error < 0 for frame in bpy.context.scene.camera.sightline_photo.footage.frames)
    for name, by_frame in (("mean", misses.mean(axis=1)), ("worst", misses.max(axis=1))):
        show(
            f"mire, {name} of four dots",
            f"median {np.median(by_frame):.2f} px, 95th {np.percentile(by_frame, 95):.2f} px",
        )
    show("  on the last 50 frames; frames lost", f"{misses[-50:].mean():.2f} px; {lost}")
    for model in BLENDER_MODELS:
        runs = [blender_tracks(path, dots[0], model) for _ in range(3)]
        compare(f"beside Blender's {model} tracks", ours, np.median([taken for _, taken in runs]), "four tracks")
        theirs = np.linalg.norm(runs[0][0] - dots, axis=-1)
        kept = theirs[-50:, np.isfinite(theirs[-1])]
        show("  theirs on the last 50 frames; tracks lost", f"{kept.mean():.2f} px; {4 - kept.shape[1]}")


def rendered(folder, seed):
    """The box is placed by picks on frame 1, so its slide does not count what the clicks were off by."""
    views = hand_held(60, seed, stray=0.55, shake=0.002)
    path = render_shot(folder, views, seed)
    for noise in (0, 0.5):
        empty_file()
        corners = views[0].corners + np.random.default_rng(seed).normal(0, noise, (4, 2))
        track = api.track_board(path, corners, BOARD)
        spots = np.array([api.pick(track.camera, pixel).location for pixel in views[0].project(BOX[::2])])
        slides = []
        for frame in track.frames:
            bpy.context.scene.frame_set(frame)
            slides.append(
                np.linalg.norm(blender_pixels(track.camera, spots) - views[frame - 1].project(BOX[::2]), axis=1)
            )
        box = misses_px(track.camera, views, BOX, track.frames)
        figures = (
            f"box {np.median(box):.2f} px, worst {box.max():.2f}",
            f"slide {np.max(slides):.2f} px",
            f"focal length {track.focal_px / views[0].focal - 1:+.2%}",
            f"{len(track.lost)} lost",
        )
        show(f"rendered shot {seed}, clicks {noise} px off", "; ".join(figures))


def memory(folder):
    """The peak of a process of its own, as Linux counts it. The shot walks to and fro."""
    views = hand_held(50, size=(1920, 1080))
    frames = list(drawn_frames(views))
    for count in (200, 2000):
        path = save_movie(folder / "long.mp4", itertools.islice(itertools.cycle(frames + frames[::-1]), count))
        command = [sys.executable, "-c", PEAK_MEMORY, path, str(views[0].corners.tolist())]
        printed = []
        taken = seconds(lambda: printed.extend(subprocess.check_output(command, text=True).split()))  # noqa: B023
        show(
            f"{count:,} frames of 1080p", f"{printed[-1]} MB, {1000 * taken / count:.0f} ms a frame, {printed[-2]} lost"
        )


def large_frames(folder):
    views = hand_held(100, size=(1920, 1080), sweep=0.5)
    path = save_movie(folder / "large.mp4", drawn_frames(views))
    ours = seconds(lambda: api.track_board(path, views[0].corners), 3, before=empty_file)
    theirs = np.median([blender_tracks(path, views[0].corners, "Perspective")[1] for _ in range(3)])
    compare("100 frames of 1080p", ours, theirs, "four Perspective tracks")


def run():
    if DATA.is_dir():
        real_footage()
    else:
        show("skipped", MISSING)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(3):
            rendered(Path(folder), seed)
        large_frames(Path(folder))
        memory(Path(folder))
