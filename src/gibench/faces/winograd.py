"""Rewriting an ONNX graph so that its 3 x 3 convolutions take a quarter of the multiplications.

ONNX Runtime already convolves at a CPU's peak rate, so only less arithmetic is quicker. Winograd's
F(4 x 4, 3 x 3) gives each 4 x 4 tile of output from a 6 x 6 tile of input by 36 products, not 144,
and differs only in rounding (Lavin and Gray 2016, "Fast algorithms for convolutional neural
networks").
"""

from __future__ import annotations

from typing import Any

from gibench.lazy import np

OUT, IN = 4, 6
POINTS = (0, 1, -1, 0.5, -2)
"""Where the polynomials are evaluated, beside infinity. These round less than 0, ±1 and ±2."""
MIN_CHANNELS = 128
"""With fewer, transforming the tiles costs what the products save."""


def rewrite(model: Any) -> int:
    """Replace each suitable convolution of an ONNX model in place, and return their number."""
    import onnx

    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    sizes = _image_sizes(model)
    nodes, replaced = [], []
    for node in graph.node:
        kernel = weights.get(node.input[1]) if node.op_type == "Conv" else None
        size = sizes.get(node.input[0]) if kernel else None
        steps = _Steps(graph, f"{node.output[0]}/rewritten")
        if kernel and size and (pads := _padding(node, kernel)):
            if tuple(kernel.dims[2:]) == size and not any(pads):
                _multiply(steps, node, onnx.numpy_helper.to_array(kernel))
            elif kernel.dims[2:] == [3, 3]:
                _convolve(steps, node, onnx.numpy_helper.to_array(kernel), size, pads)
        nodes += steps.nodes or [node]
        replaced += [node.input[1]] if steps.nodes else []
    used = {name for node in nodes for name in node.input} | {i.name for i in graph.input}
    unused = set(replaced) - used
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name in unused:
            del graph.initializer[index]
    graph.ClearField("node")
    graph.node.extend(nodes)
    return len(replaced)


def transforms() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The paper's A^T, G and B^T, as matrices on flattened tiles."""

    def evaluation(terms: int) -> np.ndarray:
        return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])

    a, g, b = evaluation(OUT).T, evaluation(3), np.linalg.inv(evaluation(IN)).T
    return np.kron(a, a), np.kron(g, g), np.kron(b, b)


class _Steps:
    """Collects the nodes of one replacement. An array among the inputs becomes a constant."""

    def __init__(self, graph: Any, prefix: str) -> None:
        self.graph, self.prefix = graph, prefix
        self.nodes: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        output = f"{self.prefix}/{len(self.nodes)}"
        names = [i if isinstance(i, str) else f"{output}/{n}" for n, i in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                array = np.asarray(value)
                array = array.astype(
                    np.float32 if array.dtype.kind == "f" else np.int64, copy=False
                )
                self.graph.initializer.append(numpy_helper.from_array(array, name))
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _convolve(
    step: _Steps, node: Any, kernel: np.ndarray, size: tuple[int, int], pads: list[int]
) -> None:
    """Work with channels last, so that a tile is gathered from whole rows of channels."""
    a, g, b = transforms()
    outputs, inputs = kernel.shape[:2]
    top, left, bottom, right = pads
    height, width = size[0] + top + bottom - 2, size[1] + left + right - 2
    down, across = -(-height // OUT), -(-width // OUT)
    margins = [0, top, left, 0, 0, bottom + -height % OUT, right + -width % OUT, 0]
    pixels = np.arange((down * OUT + 2) * (across * OUT + 2)).reshape(down * OUT + 2, -1)
    tiled = np.lib.stride_tricks.sliding_window_view(pixels, (IN, IN))[::OUT, ::OUT]
    places = np.arange(OUT * OUT * down * across).reshape(OUT, OUT, down, across)
    untiled = places.transpose(2, 0, 3, 1).reshape(down * OUT, -1)[:height, :width]

    x = step("Pad", step("Transpose", node.input[0], perm=[0, 2, 3, 1]), margins)
    count = step("Gather", step("Shape", x), 0)
    images = step("Range", 0, count, 1)
    sources = step("Add", tiled.transpose(2, 3, 0, 1)[..., None], step("Mul", images, pixels.size))
    targets = step("Add", step("Mul", untiled, count), step("Reshape", images, [-1, 1, 1]))

    x = step("Gather", step("Reshape", x, [-1, inputs]), sources)
    x = step("MatMul", b, step("Reshape", x, [IN * IN, -1]))
    products = np.tensordot(g, kernel.reshape(outputs, inputs, 9).T, 1)
    x = step("MatMul", step("Reshape", x, [IN * IN, -1, inputs]), products)
    x = step("MatMul", a, step("Reshape", x, [IN * IN, -1]))
    x = step("Gather", step("Reshape", x, [-1, outputs]), targets)
    _finish(step, node, x)


def _multiply(step: _Steps, node: Any, kernel: np.ndarray) -> None:
    """A kernel as large as its input is a dense layer, whose weights a batch can read just once."""
    matrix = kernel.reshape(len(kernel), -1)
    x = step("Gemm", step("Flatten", node.input[0]), matrix, transB=1)
    _finish(step, node, step("Reshape", x, [-1, 1, 1, len(kernel)]))


def _finish(step: _Steps, node: Any, channels_last: str) -> None:
    if len(node.input) > 2 and node.input[2]:
        channels_last = step("Add", channels_last, node.input[2])
    step("Transpose", channels_last, perm=[0, 3, 1, 2])
    step.nodes[-1].output[0] = node.output[0]


def _padding(node: Any, kernel: Any) -> list[int] | None:
    """The padding of a plain convolution that is worth replacing, else None."""
    import onnx

    given = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    steps = {*given.get("strides", ()), *given.get("dilations", ()), given.get("group", 1)}
    if kernel.data_type != onnx.TensorProto.FLOAT or steps != {1} or kernel.dims[1] < MIN_CHANNELS:
        return None
    if given.get("auto_pad", b"").startswith(b"SAME"):
        return [side // 2 for side in kernel.dims[2:]] * 2
    return given.get("pads", [0] * 4)


def _image_sizes(model: Any) -> dict[str, tuple[int, int]]:
    """The height and width of each tensor for which the graph fixes them."""
    import onnx

    if any(o.domain in ("", "ai.onnx") and o.version < 11 for o in model.opset_import):
        return {}  # Pad took its margins in another way.
    graph = onnx.shape_inference.infer_shapes(model).graph
    sizes = {
        tensor.name: tuple(side.dim_value for side in tensor.type.tensor_type.shape.dim[2:])
        for tensor in (*graph.input, *graph.value_info)
    }
    return {name: size for name, size in sizes.items() if len(size) == 2 and all(size)}
