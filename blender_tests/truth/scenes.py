"""Small builders for test scenes, and Blender's own projection."""

import bmesh
import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector


def add(name, data=None, location=(0, 0, 0), collection=None, **values):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    obj.location = location
    for key, value in values.items():
        setattr(obj, key, value)
    return obj


def primitive(kind, **options):
    built, mesh = bmesh.new(), bpy.data.meshes.new(kind)
    getattr(bmesh.ops, f"create_{kind}")(built, **options)
    built.to_mesh(mesh)
    built.free()
    return mesh


def add_mesh(name, vertices, faces, location=(0, 0, 0), **values):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.array(vertices, dtype=float).tolist(), [], np.array(faces).tolist())
    return add(name, mesh, location, **values)


def add_box(name, location, size=(1, 1, 1), **values):
    return add(name, primitive("cube", size=1), location, scale=size, **values)


def add_floor(width, depth=None, name="Floor", location=(0, 0, 0), **values):
    x, y = width / 2, (depth or width) / 2
    return add_mesh(name, [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [range(4)], location, **values)


def add_collection(name, *objects, linked=True):
    collection = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        for home in obj.users_collection:
            home.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def aim(camera, eye, target):
    camera.location = eye
    camera.rotation_euler = Vector(np.subtract(target, eye)).to_track_quat("-Z", "Y").to_euler()


def add_camera(eye=(0, -10, 0), target=(0, 0, 0), name="Camera", **lens):
    camera = bpy.context.scene.camera = add(name, bpy.data.cameras.new(name))
    aim(camera, eye, target)
    for key, value in lens.items():
        setattr(camera.data, key, value)
    return camera


def blender_pixels(camera, points):
    """Where Blender draws points, in pixels from the top left of the render."""
    bpy.context.view_layer.update()
    scene = bpy.context.scene
    size = np.array([scene.render.resolution_x, scene.render.resolution_y]) * scene.render.resolution_percentage // 100
    shares = [world_to_camera_view(scene, camera, Vector(point))[:2] for point in np.reshape(points, (-1, 3))]
    return (np.array(shares) * (1, -1) + (0, 1)) * size


def census():
    """What the file holds, to show that a refusal left nothing behind."""
    kinds = ("objects", "meshes", "cameras", "images", "materials", "collections", "curves", "node_groups")
    kinds += ("movieclips", "textures", "actions")
    scene = bpy.context.scene
    return ({kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}, scene.camera, scene.render.resolution_x)
