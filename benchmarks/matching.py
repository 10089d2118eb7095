"""cameras with no clicks, from the York photos, beside OpenCV's line detector"""

import tempfile
from pathlib import Path

import bpy
import cv2
import numpy as np

from blender_tests.truth.data import DATA, MISSING, york_errors, york_photos
from sightline import api

from .snap import read_pixels
from .timing import compare, seconds, show


def empty_file():
    bpy.ops.wm.read_factory_settings(use_empty=True)


def accuracy(name, paths):
    focal, photos = york_photos()
    errors, warned = [], 0
    for path, axes in zip(paths, photos.values()):
        empty_file()
        solution = api.match_photo(path)
        off = abs(solution.focal_px - focal)
        errors.append([*york_errors(solution.camera, axes), 100 * off / focal, off <= 1.96 * solution.focal_sigma_px])
        warned += bool(solution.warnings)
    rotation, up, percent, held = np.array(errors).T
    medians = f"rotation {np.median(rotation):.2f}°, up {np.median(up):.2f}°, focal length {np.median(percent):.2f}%"
    show(f"{len(errors)} photos {name}, medians", medians)
    show("  within 3°; held by the error bar; warned", f"{np.mean(rotation < 3):.0%}; {held.mean():.0%}; {warned}")


def match_seconds(path, repeats):
    return seconds(lambda: api.match_photo(path), repeats, before=empty_file)


def beyond_reading(path):
    return match_seconds(path, 5) - seconds(lambda: read_pixels(path), 5, before=empty_file)


def run():
    if not (DATA / "york").exists():
        show("skipped", MISSING)
        return
    paths = list(york_photos()[1])
    with tempfile.TemporaryDirectory() as folder:
        bare = [Path(folder) / f"{path.stem}.png" for path in paths]
        for path, copy in zip(paths, bare):
            cv2.imwrite(str(copy), cv2.imread(str(path)))
        accuracy("with their EXIF", paths)
        accuracy("without it", bare)

        pairs = []
        for path in paths:
            gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            theirs = seconds(lambda gray=gray: cv2.createLineSegmentDetector().detect(gray), 3)
            pairs.append((match_seconds(path, 3), theirs))
        compare("the whole match, 640 × 480, medians", *np.median(pairs, axis=0), "OpenCV's detector")
        show("  the worst photo's ratio", f"{max(ours / theirs for ours, theirs in pairs):.3g}")

        large = Path(folder) / "large.jpg"
        cv2.imwrite(str(large), cv2.resize(cv2.imread(str(paths[0])), (4000, 3000), interpolation=cv2.INTER_CUBIC))
        compare("12 megapixels, beyond reading the file", beyond_reading(large), beyond_reading(paths[0]), "640 × 480")
