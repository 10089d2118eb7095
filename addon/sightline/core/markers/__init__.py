"""What can be said of markers without Blender.

`style` has the choices for a marker's look, and their defaults. `points` holds many markers, and `columns` checks
what users give for them. `scripts` knows what Blender draws wrongly, and `decluttering` when each label shows.
"""
