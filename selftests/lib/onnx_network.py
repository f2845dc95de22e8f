# SPDX-License-Identifier: GPL-2.0-only
"""onnx_network.py write|run|profile|crash: a small convolutional network, in network.onnx."""
import os
import sys

import numpy


def write():
    from onnx import TensorProto, helper, numpy_helper, save

    def weights(name, *shape):
        return numpy_helper.from_array(numpy.full(shape, 0.01, numpy.float32), name)

    nodes = [
        helper.make_node("Conv", ["x", "w1"], ["a"], "conv1"),
        helper.make_node("MaxPool", ["a"], ["b"], "pool1", kernel_shape=[2, 2], strides=[2, 2]),
        helper.make_node("Conv", ["b", "w2"], ["c"], "conv2"),
        helper.make_node("Flatten", ["c"], ["d"], "flatten"),
        helper.make_node("MatMul", ["d", "w3"], ["e"], "dense"),
        helper.make_node("Softmax", ["e"], ["y"], "softmax"),
    ]
    graph = helper.make_graph(
        nodes, "network", [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, 64, 64])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 10])],
        [weights("w1", 16, 3, 3, 3), weights("w2", 8, 16, 3, 3), weights("w3", 8 * 29 * 29, 10)])
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8),
         "network.onnx")


def run(mode):
    import onnxruntime

    options = None
    if mode == "profile":
        options = onnxruntime.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, "own"
    session = onnxruntime.InferenceSession("network.onnx", options, ["CPUExecutionProvider"])
    for _ in range(5):
        result = session.run(None, {"x": numpy.ones((1, 3, 64, 64), numpy.float32)})
    print(result[0].tobytes().hex(), session.get_session_options().enable_profiling,
          session.end_profiling()[:4], flush=True)
    if mode == "crash":
        os._exit(0)
    return session


kept = write() if sys.argv[1] == "write" else run(sys.argv[1])
