import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibench.faces.networks import refuse_telemetry
from gibench.faces.winograd import MIN_CHANNELS, rewrite

refuse_telemetry()
onnx, onnxruntime = map(pytest.importorskip, ("onnx", "onnxruntime"))


def convolution(size, kernel=(3, 3), channels=MIN_CHANNELS, bias=True, **attributes):
    from onnx import helper, numpy_helper

    random = np.random.default_rng(0)
    shapes = {"kernel": (4, channels // attributes.get("group", 1), *kernel), "bias": (4,)}
    names = list(shapes)[: 1 + bias]
    weights = [numpy_helper.from_array(random.normal(size=shapes[n]).astype("f"), n) for n in names]
    graph = helper.make_graph(
        [helper.make_node("Conv", ["x", *names], ["y"], **attributes)],
        "convolution",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", channels, *size])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        weights,
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])


def assert_rewritten_with_the_same_outputs(model, size, images):
    x = np.random.default_rng(1).random((images, MIN_CHANNELS, *size), dtype=np.float32)

    def run():
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})

    (expected,) = run()
    assert rewrite(model) == 1
    assert "Conv" not in {node.op_type for node in model.graph.node}
    assert "kernel" not in {tensor.name for tensor in model.graph.initializer}
    np.testing.assert_allclose(run()[0], expected, atol=5e-4, strict=True)


@given(
    size=st.tuples(st.integers(3, 14), st.integers(3, 14)),
    pads=st.lists(st.integers(0, 2), min_size=4, max_size=4),
    images=st.integers(1, 3),
    bias=st.booleans(),
)
def test_any_size_and_padding_gives_the_convolutions_outputs(size, pads, images, bias):
    assert_rewritten_with_the_same_outputs(convolution(size, bias=bias, pads=pads), size, images)


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER", "VALID"])
def test_automatic_padding_is_understood(mode):
    assert_rewritten_with_the_same_outputs(convolution((9, 6), auto_pad=mode), (9, 6), 2)


def test_a_kernel_that_covers_its_input_becomes_a_dense_layer():
    assert_rewritten_with_the_same_outputs(convolution((7, 5), kernel=(7, 5)), (7, 5), 3)


@pytest.mark.parametrize(
    "unusual",
    [
        {"strides": [2, 2]},
        {"dilations": [2, 2]},
        {"group": 2, "channels": 2 * MIN_CHANNELS},
        {"kernel": (5, 5)},
        {"channels": 3},
        {"size": ("height", "width")},
    ],
)
def test_other_convolutions_are_left_alone(unusual):
    model = convolution(**{"size": (8, 8)} | unusual)
    before = model.SerializeToString()
    assert rewrite(model) == 0
    assert model.SerializeToString() == before
