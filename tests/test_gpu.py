"""The GPU's trainers, run here on the processor, against the package's."""

import numpy as np
import pytest

from trbm.experiments import get_network, get_runs, preset_settings

pytestmark = pytest.mark.slow

BASE = preset_settings("quick").change(
    hidden=(30, 21),
    temperature=0.7,
    pretraining={"epochs": 2, "momentum_delay": 1, "batch_size": 500, "decay": 0.01},
    finetuning={"epochs": 4, "batch_size": 250, "clip": 0.3},
)


@pytest.mark.parametrize("used", [0, 1])
def test_the_device_draws_what_numpy_draws(used):
    from gpu import draws

    ours, numpy = np.random.default_rng(5), np.random.default_rng(5)
    for rng in ours, numpy:
        rng.random(used, dtype=np.float32)
    state, jumps = draws.take(ours, 1000, 3)
    for _ in range(3):
        state, found = draws.uniform(state, *jumps)
        np.testing.assert_array_equal(found, numpy.random(1000, dtype=np.float32))
    np.testing.assert_array_equal(ours.permutation(99), numpy.permutation(99))


@pytest.mark.parametrize(
    "changes",
    [
        {"labels": 100},
        {
            "pretraining": {"centred": True, "keep_inverse_t": True},
            "finetuning": {"loss": "squared_error", "output_bias": -1.5},
        },
        {"finetuning": {"optimiser": "cg", "clip": 1.0, "epochs": 2, "batch_size": 2500}},
    ],
)
def test_a_run_is_the_same_up_to_rounding(changes, tmp_path, monkeypatch):
    from gpu import on_gpu

    def trained(folder):
        monkeypatch.setenv("TRBM_CACHE_DIR", str(tmp_path / folder))
        settings = BASE.change(**changes)
        return get_runs([settings], "sample", jobs=1)[0], get_network(settings, "sample")

    plain, plain_network = trained("numpy")
    with on_gpu(1):
        run, network = trained("jax")
    assert "JAX" in run.provenance["blas"][0]
    np.testing.assert_allclose(run["train_loss"], plain["train_loss"], rtol=1e-3)
    np.testing.assert_allclose(run["train_error"], plain["train_error"], atol=2e-3)
    for W, expected in zip(network.weights, plain_network.weights, strict=True):
        np.testing.assert_allclose(W, expected, atol=2e-3)
