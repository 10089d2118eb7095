"""Blender data to and from core values."""
