"""A camera from marks on a photo: closed-form starts, one refinement, and how far to trust it."""
