from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gibench.faces.networks import EXPORT_PACKAGES, open_exported, refuse_telemetry

refuse_telemetry()
torch, *_ = map(pytest.importorskip, EXPORT_PACKAGES)

IMAGES = np.random.default_rng(0).random((3, 3, 4, 4), dtype=np.float32)


@pytest.fixture
def builds():
    return []


@pytest.fixture
def build(builds, empty_cache):
    def channel_means():
        builds.append(1)
        return torch.nn.Sequential(torch.nn.AvgPool2d(4), torch.nn.Flatten())

    return channel_means


def test_an_exported_network_takes_a_batch_of_any_size(build):
    network = open_exported("means", "a", build, 4, 1)
    assert network(IMAGES) == pytest.approx(IMAGES.mean(axis=(2, 3)), abs=1e-6)


def test_each_set_of_weights_is_exported_once_however_many_ask(build, builds):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: open_exported("means", "a", build, 4, 1), range(3)))
    assert len(builds) == 1
    open_exported("means", "b", build, 4, 1)
    assert len(builds) == 2


def test_a_damaged_export_is_made_again(build, empty_cache):
    open_exported("means", "a", build, 4, 1)
    (file,) = empty_cache.rglob("*.onnx")
    file.write_bytes(b"damaged")
    assert open_exported("means", "a", build, 4, 1)(IMAGES).shape == (3, 3)
