"""A coverage plan for a client: `svg_plan`, `html_report` and `schedule`. A storey's `drawing` lies in `frames`.

Both documents are built as trees of `markup`, so that users' names can only ever be text in them.
"""
