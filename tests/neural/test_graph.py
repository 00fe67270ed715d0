import numpy as np
import pytest
import torch

from device_app.neural.graph import Graph
from device_app.neural.session import open_session


@pytest.mark.parametrize(
    ("taps", "pads", "stride"), [(1, (0, 0), 1), (3, (0, 0), 1), (5, (2, 2), 1), (3, (2, 0), 1), (3, (1, 1), 2)]
)
def test_an_int8_convolution_is_close_to_the_real_one(taps, pads, stride, tmp_path):
    random = np.random.default_rng(taps)
    signal, weight, bias = (random.standard_normal(shape, np.float32) for shape in ((1, 96, 37), (24, 96, taps), 24))
    graph = Graph()
    result = graph.convolution("conv", graph.input("signal", np.float32, [1, 96, "time"]), weight, bias, pads, stride)
    graph.save(tmp_path / "conv.onnx", {"result": result})
    (ours,) = open_session(tmp_path / "conv.onnx").run(None, {"signal": signal})
    real = torch.conv1d(
        *map(torch.tensor, (np.pad(signal, ((0, 0), (0, 0), pads)), weight, bias)), stride=stride
    ).numpy()
    assert ours.shape == real.shape
    assert np.linalg.norm(ours - real) < 0.02 * np.linalg.norm(real)
