"""Frames in order, as unbroken runs."""

from collections.abc import Iterable


def runs_of(frames: Iterable[int], step: int = 1) -> list[list[int]]:
    runs: list[list[int]] = []
    for frame in frames:
        if runs and frame == runs[-1][-1] + step:
            runs[-1].append(frame)
        else:
            runs.append([frame])
    return runs


def run_text(run: list[int]) -> str:
    return f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0])


def frame_runs(frames: Iterable[int], step: int = 1) -> str:
    """Written as "1-5, 9"."""
    return ", ".join(map(run_text, runs_of(frames, step)))
