"""A coverage plan for a client: a storey's `drawing`, all of them as `svg_plan`, the `html_report`, and the `schedule`.

Both documents are built as trees of `markup`, so that users' names can only ever be text in them.
"""
