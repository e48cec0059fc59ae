"""Transformer layers on a CPU, through ONNX Runtime."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from empathy_audit.encoder.weights import EPSILON, HEADS, Floats, Layer

_FUSED = "com.microsoft"
_STEP, _ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)
# GELU never returns less than -0.17.
_GELU_DIP = np.array(0.17, np.float32)


def onnx_graph(layers: Iterable[Layer], int8: bool) -> bytes:
    graph = _Graph(int8)
    states = "states"
    for layer in layers:
        parts = graph.products(states, *np.split(layer["qkv.weight"], 3, axis=1))
        (attended,) = graph.add(
            "MultiHeadAttention", *parts, layer["qkv.bias"], domain=_FUSED, num_heads=HEADS
        )
        states = graph.add_and_norm(graph.linear(attended, layer, "mix"), states, layer, "mix_norm")
        (inner,) = graph.add("Gelu", graph.linear(states, layer, "up"), domain=_FUSED)
        change = graph.linear(inner, layer, "down", after_gelu=True)
        states = graph.add_and_norm(change, states, layer, "down_norm")
    return graph.serialise("states", states, len(layer["mix.bias"]))


def onnx_layers(graph: bytes) -> Callable[[Floats], Floats]:
    """A single-threaded function from (texts, tokens, width) states to those after the layers."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        # The fused kernel is slower than the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
    return lambda batch: np.asarray(session.run(None, {"states": batch})[0])


class _Graph:
    def __init__(self, int8: bool) -> None:
        self.int8 = int8
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        """Append a node, whose inputs are earlier outputs or arrays, and name its outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"node{len(self.nodes)}.{n}" for n in range(attributes.get("num_outputs", 1))]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def linear(self, states: str, layer: Layer, name: str, after_gelu: bool = False) -> str:
        product = self.products(states, layer[f"{name}.weight"], after_gelu=after_gelu)
        return self.add("Add", *product, layer[f"{name}.bias"])[0]

    def products(self, states: str, *weights: Floats, after_gelu: bool = False) -> list[str]:
        """The states times each of the matrices."""
        if not self.int8:
            return [self.add("MatMul", states, weight)[0] for weight in weights]
        coded, peak = self._quantised(states, len(weights[0]), after_gelu)
        products = []
        for weight in weights:
            # Seven bits: with eight, processors that lack VNNI overflow and give other results.
            scale = np.abs(weight).max(axis=0) / 64
            operands = coded, np.rint(weight / scale).astype(np.int8), _STEP, scale, _ZERO
            product = self.add("MatMulIntegerToFloat", *operands, domain=_FUSED)
            products += self.add("Mul", *product, peak)
        return products

    def _quantised(self, states: str, width: int, after_gelu: bool) -> tuple[str, str]:
        """The states as bytes, and each token's largest magnitude, by which it is scaled.

        The runtime's own dynamic quantisation takes one scale for a whole batch, which would make
        a text's result depend on its neighbours. Passes over the states cost as much as the
        products do, so this makes as few as it can.
        """
        last = np.array([-1], np.int64)
        if after_gelu:
            (peak,) = self.add("Max", *self.add("ReduceMax", states, last), _GELU_DIP)
        else:
            (peak,) = self.add("ReduceMax", *self.add("Abs", states), last)
        tokens = self.add("Reshape", states, np.array([-1, width], np.int64))
        steps = self.add("Reshape", *self.add("Mul", peak, _STEP), last)
        zeros = self.add("Expand", _ZERO, *self.add("Shape", *steps))
        coded = self.add("QuantizeLinear", *tokens, *steps, *zeros, axis=0)
        return self.add("Reshape", *coded, *self.add("Shape", states))[0], peak

    def add_and_norm(self, change: str, states: str, layer: Layer, name: str) -> str:
        gain, shift = layer[f"{name}.weight"], layer[f"{name}.bias"]
        (summed,) = self.add("Add", change, states)
        return self.add("LayerNormalization", summed, gain, shift, epsilon=EPSILON)[0]

    def serialise(self, first: str, last: str, width: int) -> bytes:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "tokens", width])]
            for name in (first, last)
        )
        model = helper.make_model(
            helper.make_graph(self.nodes, "layers", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name
