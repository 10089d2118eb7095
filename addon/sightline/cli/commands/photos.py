"""The commands that match a photo: solve and fspy."""

from argparse import Namespace

import numpy as np

from ... import api
from ...core.calibration.marks import AXES
from ...scene.images import FORMATS
from ...scene.photos.measuring import keep_measurement
from ..blends import check_output, save_if_asked, start_empty
from ..console import hushed, numbers, table, warn


def solve(options: Namespace) -> None:
    _start_photo(options)
    span = options.known_length
    with hushed():
        solution = api.solve_camera(
            options.photo,
            options.corners,
            options.size,
            lines={axis: getattr(options, f"{axis}_line") for axis in AXES},
            points=[(pair[:2], pair[2:]) for pair in options.point],
            known_length=span and (span[:2], span[2:4], span[4]),
            **{
                name: getattr(options, name)
                for name in ("lens", "focal_px", "distortion", "snap", "origin", "principal_point", "known_lens")
            },
        )
    _finish_photo(solution, options)


def fspy(options: Namespace) -> None:
    _start_photo(options)
    with hushed():
        solution = api.import_fspy(options.project)
    _finish_photo(solution, options)


def _start_photo(options: Namespace) -> None:
    check_output(options.out, ".json")
    check_output(options.rectify, *FORMATS)
    start_empty()


def _finish_photo(solution: api.Solution, options: Namespace) -> None:
    rows = [
        ("Focal length", f"{solution.focal_px:.1f} +/- {1.96 * solution.focal_sigma_px:.1f} px (95%)"),
        ("Principal point", numbers(solution.principal_point, 1)),
        ("Distortion k1, k2", numbers(solution.distortion, 4)),
        ("Camera location", numbers(solution.camera.location[:], 4)),
        *([("Board size", numbers(solution.size, 4))] if solution.size else []),
        *(
            (f"Field {name}", f"{value:.6g}")
            for name, value in (vars(solution.field) if solution.field else {}).items()
        ),
        ("Fit error (RMS)", f"{solution.rms_px:.2f} px"),
        *((name, f"{error:.2f} px") for name, error in solution.errors_px.items()),
    ]
    for pairs, vertical in ((options.measure, False), (options.measure_height, True)):
        for first, second in pairs:
            found = api.measure(solution.camera, first, second, vertical=vertical)
            kept = keep_measurement(solution.camera, np.array([first, second]), vertical)
            rows.append((kept.name, f"{found.value:.4f} +/- {found.error_bar:.4f} (95%)"))
    if options.rectify is not None:
        top = api.rectify(solution.camera, options.rectify, margin=options.margin)
        rows.append(("Top view", f"{top.pixels_per_unit:g} pixels per unit"))
    if options.out is not None:
        api.export_camera(solution.camera, options.out)
    save_if_asked(options.save)
    table(rows)
    warn(solution.warnings)
