"""Blender data to and from core values.

By job: `photos/`, `together/`, `footage/`, `markers/`, `sight/`, `ground`, `maps`, `picking`, `placing` and `site`.
Rays meet the scene in `surfaces/`.
Stored data is declared in `settings/`, brought up to date by `migrations`, and registered by `lifetime`.
The other modules each read and write one kind of Blender's data: `objects`, `cameras`, `meshes`, `images`.
"""
