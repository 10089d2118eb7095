"""Things to put in a generated scene, and switches to set on them. Each is a function of a `Stage`."""

import bpy
import numpy as np

from blender_tests.truth.scenes import add, add_collection, primitive

LAST_FRAME = 10


class Stage:
    """A scene in the making, around `middle`."""

    def __init__(self, rng, folder):
        self.rng = rng
        self.folder = folder
        self.middle = np.zeros(3)
        self.count = 0
        # Such a scene is often answered from the viewport, which a scene with everything in it almost never is.
        self.is_plain = self.chance(0.35)

    def chance(self, share):
        return bool(self.rng.random() < share)

    def one_of(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))] if options else None

    def pick(self, options):
        """One of the functions, and in a plain scene one that leaves viewport and render alike."""
        return self.one_of(option for option in options if not self.is_plain or option not in NOT_PLAIN)

    def name(self, kind):
        self.count += 1
        return f"{kind} {self.count}"

    def place(self, obj, size=1.0):
        obj.location = self.middle + self.rng.uniform(-1, 1, 3) * (3.5, 2.5, 2)
        obj.rotation_euler = self.rng.uniform(0, 6, 3)
        obj.scale = self.rng.uniform(0.6, 1.4, 3) * size * (-1 if self.chance(0.1) else 1)
        return obj

    def add(self, kind, data=None, size=1.0, **values):
        return self.place(add(self.name(kind), data, **values), size)

    def local_objects(self):
        objects = bpy.context.scene.objects
        return [obj for obj in objects if obj.type != "CAMERA" and obj.library is None]

    def layer_collections(self):
        found = list(bpy.context.view_layer.layer_collection.children)
        for branch in found:
            found += branch.children
        return found


def node_tree(obj):
    """An empty Geometry Nodes modifier: its tree, and the sockets for the geometry in and out."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return tree, tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]


# Shapes


def box(stage):
    return stage.add("Box", primitive("cube", size=1.2))


def twin(stage):
    meshes = [obj for obj in stage.local_objects() if obj.type == "MESH"]
    return stage.add("Twin", stage.one_of(meshes).data) if meshes else box(stage)


def modified(stage):
    obj = box(stage)
    kinds = ["ARRAY", "SOLIDIFY", "SIMPLE_DEFORM", "MIRROR", "BEVEL", "WAVE", "DISPLACE", "WIREFRAME"]
    kind = stage.one_of(kinds if stage.is_plain else [*kinds[:3], "SUBSURF", "SCREW", "BUILD"])
    modifier = obj.modifiers.new(kind, kind)
    if kind == "SUBSURF":
        modifier.levels, modifier.render_levels = stage.rng.integers(0, 3, 2).tolist()
    elif kind == "SOLIDIFY":
        modifier.thickness = -0.5
    elif kind == "SCREW":
        modifier.steps, modifier.render_steps, modifier.screw_offset = 3, 9, 0.7
    elif kind == "BUILD":
        modifier.frame_start, modifier.frame_duration = -3, 14
    modifier.show_viewport = stage.chance(0.8)
    modifier.show_render = modifier.show_viewport if stage.is_plain else stage.chance(0.8)
    return obj


def curve(stage):
    data = bpy.data.curves.new("Curve", "CURVE")
    data.dimensions = "3D"
    data.bevel_depth = 0.25
    spline = data.splines.new("NURBS")
    spline.points.add(4)
    for point in spline.points:
        point.co = (*stage.rng.uniform(-1.5, 1.5, 3), 1)
    spline.use_cyclic_u = True
    data.resolution_u = 1
    data.render_resolution_u = 0 if stage.is_plain else stage.one_of([0, 6])
    return stage.add("Curve", data)


def text(stage):
    data = bpy.data.curves.new("Text", "FONT")
    data.body, data.extrude = "SO", 0.2
    return stage.add("Text", data, size=1.5)


def metaball(stage):
    data = bpy.data.metaballs.new("Ball")
    data.resolution, data.render_resolution = 0.9, 0.3
    data.elements.new().radius = 1.5
    return stage.add("Ball", data)


def larger_in_render(stage):
    obj = box(stage)
    tree, given, result = node_tree(obj)
    larger, switch, is_viewport = (
        tree.nodes.new(f"GeometryNode{kind}") for kind in ("Transform", "Switch", "IsViewport")
    )
    switch.input_type = "GEOMETRY"
    larger.inputs["Scale"].default_value = (1.6, 1.6, 1.6)
    tree.links.new(given, larger.inputs[0])
    tree.links.new(is_viewport.outputs[0], switch.inputs["Switch"])
    tree.links.new(larger.outputs[0], switch.inputs["False"])
    tree.links.new(given, switch.inputs["True"])
    tree.links.new(switch.outputs[0], result)
    return obj


SHAPES = [box, box, twin, modified, modified, curve, text, metaball, larger_in_render]


# Instancers


def _source(stage, depth):
    """Something to copy, which may be an instancer itself."""
    if depth < 2 and stage.chance(0.3):
        return stage.pick(INSTANCERS)(stage, depth + 1)
    return stage.pick([box, box, modified, curve, metaball, larger_in_render])(stage)


def _triangle(stage, kind):
    mesh = bpy.data.meshes.new(kind)
    mesh.from_pydata([(-1.3, -1, 0), (1.4, -1, 0.2), (0, 1.3, -0.3)], [], [(0, 1, 2)])
    obj = stage.add(kind, mesh)
    obj.show_instancer_for_render = stage.chance(0.7)
    obj.show_instancer_for_viewport = obj.show_instancer_for_render if stage.is_plain else stage.chance(0.7)
    return obj


def collection_instance(stage, depth=0):
    sources = [_source(stage, depth) for _ in range(stage.rng.integers(1, 3))]
    kit = add_collection(stage.name("Kit"), *sources, linked=stage.chance(0.6))
    kit.instance_offset = stage.middle
    return stage.add("Placer", size=0.7, instance_type="COLLECTION", instance_collection=kit)


def child_instances(stage, depth=0):
    carrier = _triangle(stage, "Carrier")
    carrier.instance_type = stage.one_of(["VERTS", "FACES"])
    child = _source(stage, depth)
    child.parent = carrier
    child.location = stage.rng.uniform(-0.3, 0.3, 3)
    child.scale *= 0.6
    return carrier


def particles(stage, depth=0):
    emitter = _triangle(stage, "Emitter")
    system = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    system.count, system.frame_end, system.particle_size = 6, 1, 0.4
    system.physics_type = stage.one_of(["NO", "NEWTON"])
    system.display_percentage = stage.one_of([100, 100, 40]) if system.physics_type == "NO" else 100
    system.display_method = stage.one_of(["RENDER", "RENDER", "DOT"])
    system.render_type, system.instance_object = "OBJECT", box(stage)
    return emitter


def scatter(stage, depth=0):
    field = _triangle(stage, "Field")
    tree, given, result = node_tree(field)
    info, on_points = (tree.nodes.new(f"GeometryNode{kind}") for kind in ("ObjectInfo", "InstanceOnPoints"))
    info.inputs["Object"].default_value = _source(stage, depth)
    info.inputs["As Instance"].default_value = stage.chance(0.5)
    on_points.inputs["Scale"].default_value = (0.5, 0.5, 0.5)
    tree.links.new(given, on_points.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], on_points.inputs["Instance"])
    tree.links.new(on_points.outputs[0], result)
    return field


INSTANCERS = [collection_instance, collection_instance, child_instances, particles, scatter]


# Simulations


def rigid_body(stage):
    obj = box(stage)
    obj.scale = (1, 1, 1)
    bpy.context.scene.gravity = (0, 0, -25)
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add()


def cloth(stage):
    bpy.context.scene.gravity = (0, 0, -25)
    stage.add("Cloth", primitive("grid", x_segments=2, y_segments=2, size=1)).modifiers.new("Cloth", "CLOTH")


def simulation_zone(stage):
    tree, given, result = node_tree(box(stage))
    first, last, move = (
        tree.nodes.new(f"GeometryNode{kind}") for kind in ("SimulationInput", "SimulationOutput", "Transform")
    )
    first.pair_with_output(last)
    move.inputs["Translation"].default_value = (0.15, 0, 0)
    tree.links.new(given, first.inputs["Geometry"])
    tree.links.new(first.outputs["Geometry"], move.inputs[0])
    tree.links.new(move.outputs[0], last.inputs["Geometry"])
    tree.links.new(last.outputs["Geometry"], result)


# Data from elsewhere


def _made_apart(stage):
    """A collection of new things, which is not in the scene."""
    before = set(bpy.data.objects)
    for _ in range(2):
        _source(stage, depth=1)
    made = [obj for obj in bpy.context.scene.collection.objects if obj not in before]
    made[0].hide_viewport = not stage.is_plain and stage.chance(0.3)
    return add_collection(stage.name("Set"), *made, linked=False)


def linked(stage):
    collection = _made_apart(stage)
    name = collection.name
    path = str(stage.folder / f"{name}.blend")
    bpy.data.libraries.write(path, {collection})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = [name]
    [collection] = wanted.collections
    way = stage.one_of(["collection", "instance", "override"])
    if way == "instance":
        collection_placer = stage.add("Linked", size=0.7, instance_type="COLLECTION", instance_collection=collection)
        collection_placer.location = stage.rng.uniform(-1, 1, 3)
        collection_placer.rotation_euler, collection_placer.scale = (0, 0, 0), (1, 1, 1)
    elif way == "collection":
        bpy.context.scene.collection.children.link(collection)
    else:
        collection.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)


def background_scene(stage):
    background = bpy.data.scenes.new("Background")
    background.collection.children.link(_made_apart(stage))
    background.background_set = bpy.context.scene.background_set
    bpy.context.scene.background_set = background


THINGS = [
    *SHAPES,
    *SHAPES,
    *INSTANCERS,
    *INSTANCERS,
    rigid_body,
    cloth,
    simulation_zone,
    linked,
    linked,
    background_scene,
]


# Switches, which may also be set after a first answer


def object_flag(stage):
    if obj := stage.one_of(obj for obj in bpy.data.objects if obj.type != "CAMERA" and obj.library is None):
        flag = stage.one_of(
            ["hide_viewport", "hide_render", "hide_viewport", "hide_render", "visible_camera", "is_holdout"]
        )
        setattr(obj, flag, not getattr(obj, flag))
        if stage.is_plain and obj.hide_viewport:
            obj.hide_render = True


def eye(stage):
    bpy.context.view_layer.update()
    if obj := stage.one_of(obj for obj in bpy.context.view_layer.objects if obj and obj.type != "CAMERA"):
        obj.hide_set(not obj.hide_get())


def grouped(stage):
    if obj := stage.one_of(stage.local_objects()):
        homes = [branch.collection for branch in stage.layer_collections() if _is_local(branch.collection)]
        if obj.instance_collection:  # it might come to instance itself, on which Blender crashes
            homes = []
        group = bpy.data.collections.new(stage.name("Group"))
        stage.one_of([*homes, bpy.context.scene.collection]).children.link(group)
        group.objects.link(obj)
        root = bpy.context.scene.collection.objects
        if obj in root[:] and stage.chance(0.8):
            root.unlink(obj)
        collection_flag(stage)


def _is_local(collection):
    return collection.library is None and collection.override_library is None


def collection_flag(stage):
    bpy.context.view_layer.update()
    if stage.chance(0.4):
        owner = stage.one_of(filter(_is_local, bpy.data.collections))
        flag = stage.one_of(["hide_viewport", "hide_render"])
    else:
        owner = stage.one_of(stage.layer_collections())
        flag = stage.one_of(["exclude", "hide_viewport", "holdout", "indirect_only"])
    if owner:
        setattr(owner, flag, not getattr(owner, flag))


def displayed(stage):
    """Ways to draw an object in the viewport, which mean nothing to a render."""
    if obj := stage.one_of(stage.local_objects()):
        obj.display_type = stage.one_of(["BOUNDS", "WIRE"])


def parented(stage):
    child, parent = (stage.one_of(stage.local_objects()) for _ in range(2))
    if child and child != parent and parent.parent is None and not (child.children or child.instance_collection):
        bpy.context.view_layer.update()
        child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted_safe()


def moved(stage):
    if obj := stage.one_of(stage.local_objects()):
        obj.location = np.add(obj.location, stage.rng.uniform(-1, 1, 3))


def reshaped(stage):
    if mesh := stage.one_of(mesh for mesh in bpy.data.meshes if mesh.library is None and mesh.vertices):
        mesh.vertices[0].co *= 1.8
        mesh.update()


def keyed(stage):
    if obj := stage.one_of(stage.local_objects()):
        path = stage.one_of(["location", "hide_render", "hide_viewport"])
        obj.keyframe_insert(path, frame=1)
        if path == "location":
            obj.location.x += 2
        else:
            setattr(obj, path, not getattr(obj, path))
        obj.keyframe_insert(path, frame=int(stage.rng.integers(2, LAST_FRAME)))


def driven(stage):
    if obj := stage.one_of(stage.local_objects()):
        obj.driver_add("delta_location", 0).driver.expression = "frame / 6"


def deleted(stage):
    if obj := stage.one_of(obj for obj in stage.local_objects() if obj.override_library is None):
        bpy.data.objects.remove(obj)


def simplified(stage):
    render = bpy.context.scene.render
    render.use_simplify = True
    render.simplify_subdivision, render.simplify_subdivision_render = stage.rng.integers(0, 3, 2).tolist()


def second_layer(stage):
    scene = bpy.context.scene
    bpy.context.window.view_layer = scene.view_layers.new("Second")
    collection_flag(stage)
    scene.view_layers["Second"].use = stage.chance(0.7)


SWITCHES = [
    *[object_flag, eye, grouped, collection_flag] * 3,
    *[moved, moved, displayed, parented, reshaped, keyed, keyed, driven, deleted, simplified, second_layer],
]
NOT_PLAIN = {metaball, larger_in_render, particles, scatter, rigid_body, cloth, simulation_zone, background_scene}
NOT_PLAIN |= {eye, driven, simplified}
