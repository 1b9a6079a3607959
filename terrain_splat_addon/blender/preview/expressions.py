"""Write shader nodes as Python expressions."""

from collections.abc import Callable, Sequence
from typing import Any, Union

import bpy

Operand = Union["Term", float, Sequence[float]]

_SCALAR_RESULTS = ("DOT_PRODUCT", "LENGTH")
_AXES = (1, 0, 0), (0, 1, 0), (0, 0, 1)
_NEGLIGIBLE = 1e-16


class Term:
    """A term is a node's output: a number, vector or colour. A number beside a vector counts for each component."""

    def __init__(self, graph: "Graph", socket: bpy.types.NodeSocket) -> None:
        self.graph = graph
        self.socket = socket

    def __add__(self, other: Operand) -> "Term":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Operand) -> "Term":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Operand) -> "Term":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Operand) -> "Term":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Operand) -> "Term":
        return self.graph.math("DIVIDE", self, other)

    def apply(self, operation: str, *others: Operand) -> "Term":
        return self.graph.math(operation, self, *others)

    def times_plus(self, factor: Operand, addend: Operand) -> "Term":
        return self.apply("MULTIPLY_ADD", factor, addend)

    def dot(self, other: Operand) -> "Term":
        return self.apply("DOT_PRODUCT", other)

    def clamped(self, low: Operand = 0, high: Operand = 1) -> "Term":
        return self.apply("MAXIMUM", low).apply("MINIMUM", high)

    def toward(self, other: "Term", share: Operand) -> "Term":
        """This uses no Mix node, as Blender recompiles when the factor of one reaches 0 or 1."""
        return (other - self).times_plus(share, self)

    def after(self, first: "Term", *others: "Term") -> "Term":
        """Return this value, but only once the given vectors are known.

        Cycles starts on each node as soon as it can, and would run out of stack with all the slots at once.
        """
        total = sum(others, first)
        return total.times_plus(_NEGLIGIBLE, self) if _is_vector(self) else total.dot((_NEGLIGIBLE, 0, 0)) + self

    def __getitem__(self, axis: int) -> "Term":
        """This uses no Separate XYZ node, as Cycles never frees the stack of that node's unused outputs."""
        return self.dot(_AXES[axis])

    def split(self, count: int = 3) -> list["Term"]:
        """Return the first components, all of which should be used."""
        if count < 3:
            return [self[axis] for axis in range(count)]
        return self.graph.outputs(self.graph.add("ShaderNodeSeparateXYZ", self))


class Graph:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree

    def add(self, kind: str, *inputs: Operand, **properties: Any) -> bpy.types.Node:
        node = self.tree.nodes.new(kind)
        for name, value in properties.items():
            # Blender goes through the whole tree after each assignment.
            if getattr(node, name) != value:
                setattr(node, name, value)
        for socket, value in zip(node.inputs, inputs, strict=False):
            self.feed(socket, value)
        return node

    def feed(self, socket: bpy.types.NodeSocket, value: Operand) -> None:
        if isinstance(value, Term):
            self.tree.links.new(value.socket, socket)
        else:
            socket.default_value = (value,) * 3 if socket.type == "VECTOR" and not _is_vector(value) else value

    def outputs(self, node: bpy.types.Node) -> list[Term]:
        return [Term(self, socket) for socket in node.outputs if socket.type != "CUSTOM"]

    def source(self, kind: str, output: str, *inputs: Operand, **properties: Any) -> Term:
        return Term(self, self.add(kind, *inputs, **properties).outputs[output])

    def math(self, operation: str, *operands: Operand) -> Term:
        if not any(map(_is_vector, operands)):
            return self.source("ShaderNodeMath", "Value", *operands, operation=operation)
        output = "Value" if operation in _SCALAR_RESULTS else "Vector"
        vector_operation = {"FRACT": "FRACTION"}.get(operation, operation)
        return self.source("ShaderNodeVectorMath", output, *operands, operation=vector_operation)

    def vector(self, *components: Operand) -> Term:
        return self.source("ShaderNodeCombineXYZ", "Vector", *components)

    def transformed(self, vector: Operand, source: str, target: str) -> Term:
        return self.source("ShaderNodeVectorTransform", "Vector", vector, convert_from=source, convert_to=target)

    def vector_setting(self, name: str) -> Term:
        """Return a vector that `set_values` finds by its name."""
        return self.source("ShaderNodeCombineXYZ", "Vector", name=name, label=name)

    def picture(self, role: str, at: Term, interpolation: str = "Closest", extension: str = "EXTEND") -> list[Term]:
        """Return the colour and alpha of the image that `set_images` gives for `role`."""
        return self.outputs(
            self.add("ShaderNodeTexImage", at, label=role, interpolation=interpolation, extension=extension)
        )

    def finish(self, results: Sequence[Term]) -> None:
        """Wire the group's outputs, and put each node in a column by how far it is from them."""
        output = self.add("NodeGroupOutput", *results)
        feeds: dict[str, list[str]] = {node.name: [] for node in self.tree.nodes}
        for link in self.tree.links:
            feeds[link.from_node.name].append(link.to_node.name)
        depths = {output.name: 0}
        heights = [0] * len(feeds)
        places: list[int] = []
        for node in reversed(feeds):
            depth = depths[node] = max((depths[name] + 1 for name in feeds[node]), default=0)
            places[:0] = -200 * depth, -220 * heights[depth]
            heights[depth] += 1
        self.tree.nodes.foreach_set("location", places)
        self.tree.nodes.foreach_set("select", [False] * len(feeds))


class Function:
    """This wraps a Python function of terms, which becomes a node group when it is first called."""

    def __init__(self, name: str, body: Callable[..., Sequence[Term]]) -> None:
        self._name = name
        self._body = body
        self._tree: bpy.types.NodeTree | None = None

    def __call__(self, graph: Graph, **arguments: Operand) -> list[Term]:
        return graph.outputs(self.node(graph, arguments))

    def node(self, graph: Graph, arguments: dict[str, Any]) -> bpy.types.Node:
        if self._tree is None:
            # The dot keeps it out of Blender's menus.
            self._tree = bpy.data.node_groups.new(f".Terrain Splat {self._name}", "ShaderNodeTree")
            for name, value in arguments.items():
                self._add_socket(self._tree, name, "INPUT", value)
            inner = Graph(self._tree)
            results = self._body(inner, **dict(zip(arguments, inner.outputs(inner.add("NodeGroupInput")), strict=True)))
            for number, result in enumerate(results):
                self._add_socket(self._tree, f"Result {number}", "OUTPUT", result)
            inner.finish(results)
        return graph.add("ShaderNodeGroup", *arguments.values(), node_tree=self._tree)

    @staticmethod
    def _add_socket(tree: bpy.types.NodeTree, name: str, direction: str, like: Operand) -> None:
        kind = "NodeSocketVector" if _is_vector(like) else "NodeSocketFloat"
        tree.interface.new_socket(name, in_out=direction, socket_type=kind)


def _is_vector(value: Operand) -> bool:
    return value.socket.type != "VALUE" if isinstance(value, Term) else isinstance(value, Sequence)
