"""Follows a shader's links, past reroutes and muted nodes, and into and out of groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

# Links are followed again for each use of a node, so a tangle could take forever. No alpha needs this many.
_MOST_STEPS = 400


class UnreadableError(Exception):
    """Its text says what stands in the way, to follow "because of"."""


@dataclass(frozen=True, eq=False)
class Scope:
    """A node tree, and the group node through which it was entered."""

    tree: Any
    steps: list[int]  # one count, shared by all scopes of a material
    group: "Socket | None" = None

    @cached_property
    def links(self) -> dict[Any, Any]:
        """The output that each input is linked to. Blender's `links` of a socket searches the whole tree."""
        return {link.to_socket: link.from_socket for link in self.tree.links if link.is_valid and not link.is_muted}


@dataclass(frozen=True, eq=False)
class Socket:
    raw: Any  # the stubs give sockets and nodes none of their subclasses' properties
    scope: Scope

    @property
    def node(self) -> Any:
        return self.raw.node

    def input(self, key: str | int) -> "Socket":
        """Of its node, by position or by identifier."""
        inputs = self.node.inputs
        return Socket(inputs[key] if isinstance(key, int) else _by_identifier(inputs, key), self.scope)

    def unreadable(self) -> UnreadableError:
        return UnreadableError(f'its node "{self.node.name}"')

    def source(self) -> "Socket":
        """The output that gives this input its value, or else the input that holds the value itself."""
        socket = self
        while not socket.raw.is_output and socket.raw in socket.scope.links:
            self.scope.steps[0] += 1
            if self.scope.steps[0] > _MOST_STEPS:
                raise UnreadableError("its many nodes")
            socket = Socket(socket.scope.links[socket.raw], socket.scope)._passed_on(socket)
        return socket

    def _passed_on(self, wanted: "Socket") -> "Socket":
        """The input whose value this output only passes on, or else itself."""
        node = self.node
        if node.mute:
            inputs = [link.from_socket for link in node.internal_links if link.to_socket == self.raw]
            # With nothing to pass on, the link is as good as cut.
            is_fed = inputs and inputs[0] in self.scope.links
            return Socket(inputs[0], self.scope) if is_fed else Socket(wanted.raw, _Unlinked(None, self.scope.steps))
        if node.type == "REROUTE":
            return self.input(0)
        if node.type == "GROUP_INPUT" and self.scope.group is not None:
            return self.scope.group.input(self.raw.identifier)
        if node.type == "GROUP" and node.node_tree is not None:
            for inner in node.node_tree.nodes:
                if inner.type == "GROUP_OUTPUT" and inner.is_active_output:
                    scope = Scope(node.node_tree, self.scope.steps, group=self)
                    return Socket(_by_identifier(inner.inputs, self.raw.identifier), scope)
        return self


class _Unlinked(Scope):
    links: dict[Any, Any] = {}


def _by_identifier(sockets: Any, identifier: str) -> Any:
    for socket in sockets:
        if socket.identifier == identifier:
            return socket
    raise UnreadableError(f'a missing socket "{identifier}"')
