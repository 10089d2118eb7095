"""Cameras that are matched to photos, and the work done in those photos. Start at `match`.

The match:       `match` (all that is derived from it, with `match_warnings` and `rounding`), `marks`,
                 `source` (its photo), `choosing` (the scene's)
Changing it:     `editing` (first), `mark_edits`, `known_points`, `solving`, `dragging`, `tracing`, `finding`, `axes`,
                 `placement`, `exchange` (fSpy and JSON); a solve is `calibrating`, `storing` and `refreshing`
Made from it:    `solution`, `backdrop`, `followers` (its objects), `measuring`, `projection`, `top_view`
Rendered over:   `composite`, with its `compositor` nodes, `plates` (a photo for each camera) and `display` (colors)
                 `redistortion` (its lens), `lighting` and `sun`
Kept in step by: `hand_edits`, `shots` (the composite)
"""
