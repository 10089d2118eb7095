"""Markers: objects whose drivers keep their size in the picture, with or without Sightline."""
