"""Materials that can be seen through, and cards to put them on."""

import bpy
import numpy as np

from blender_tests.truth.scenes import add_mesh


class Nodes:
    """Builds a tree from nested calls: `nodes.Math(a, 0.5, operation="ADD")` gives the node's first output."""

    def __init__(self, tree):
        self.tree = tree

    def new(self, kind, *inputs, named=None, **values):
        node = self.tree.nodes.new(kind)
        for key, value in values.items():
            setattr(node, key, value)
        enabled = [socket for socket in node.inputs if socket.enabled]
        for socket, value in (*zip(enabled, inputs), *((node.inputs[key], one) for key, one in (named or {}).items())):
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            elif value is not None:
                socket.default_value = value
        return node

    def __getattr__(self, kind):
        def output(*inputs, out=None, **options):
            outputs = self.new(f"ShaderNode{kind}", *inputs, **options).outputs
            return outputs[out] if out else next(socket for socket in outputs if socket.enabled)

        return output

    def principled(self, **inputs):
        return self.BsdfPrincipled(named={name.replace("_", " ").title(): value for name, value in inputs.items()})

    def clipped(self, value):
        """Opaque where the value is over a half, and else transparent. Cycles' passes have no noise in that."""
        return self.principled(alpha=self.Math(value, 0.5, operation="GREATER_THAN"))


def material(shader, name="Material"):
    """`shader` takes a `Nodes`, and gives the surface."""
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    made.node_tree.nodes.clear()
    nodes = Nodes(made.node_tree)
    nodes.new("ShaderNodeOutputMaterial", shader(nodes))
    return made


def glass(name="Glass"):
    return material(lambda nodes: nodes.BsdfGlass(), name)


def image_of(pixels, name="Leaves"):
    """RGBA with the bottom row first, packed as an 8-bit PNG."""
    image = bpy.data.images.new(name, *pixels.shape[1::-1], alpha=True)
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.pack()
    return image


def leaves(seed=0, size=(48, 32)):
    """Blobs, in each channel others."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: size[1], : size[0]] / max(size)
    waves = [sum(np.sin(a * x + b * y + c) for a, b, c in rng.uniform(-22, 22, (4, 3))) for _ in range(4)]
    return image_of(np.clip(0.5 + np.stack(waves, axis=-1), 0, 1))


def leafy(seed=0):
    image = leaves(seed)
    return material(lambda nodes: nodes.clipped(nodes.TexImage(image=image, out="Alpha")), "Leafy")


def fence():
    """Four slats across a card, each an eighth of its width."""
    image = image_of(np.tile([[1.0] * 4, [0] * 4], (4, 1))[None], "Slats")
    return material(
        lambda nodes: nodes.principled(alpha=nodes.TexImage(image=image, interpolation="Closest", out="Alpha")), "Fence"
    )


def add_card(name, finish, location=(0, -3, 0), size=(4, 3), **values):
    """Upright, and facing -Y, with a UV map over it."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    card = add_mesh(name, np.insert((corners - 0.5) * size, 1, 0, axis=1), [range(4)], location, **values)
    card.data.uv_layers.new().data.foreach_set("uv", corners.astype(np.float32).ravel())
    card.data.materials.append(finish)
    return card
