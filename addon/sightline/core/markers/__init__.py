"""What can be said of markers without Blender.

`style` has the choices for a marker's look, and their defaults.
"""
