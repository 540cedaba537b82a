import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import trbm
from trbm.experiments import Settings, at_effective_rate, twin


def parameters(settings):
    rng = np.random.default_rng(settings.seed)
    x, y = rng.random((24, 6)), np.arange(24) % 3
    rbms = trbm.pretrain(x, [5, 4], settings.temperature, settings.pretraining, rng)
    network = trbm.finetune(rbms, x, y, settings.finetuning, rng)
    return np.concatenate([rbm.a for rbm in rbms] + network.weights + network.biases, axis=None)


@given(
    T=st.floats(0.2, 5),
    seed=st.integers(0, 1000),
    keep=st.booleans(),
    persistent=st.booleans(),
    centred=st.booleans(),
    k=st.integers(1, 3),
    loss=st.sampled_from(["cross_entropy", "squared_error"]),
    clip=st.sampled_from([None, 0.05, 1.0]),
    dropout=st.sampled_from([0, 0.2]),
    bias=st.sampled_from([None, -0.7]),
)
def test_a_network_and_its_twin_train_alike(
    T, seed, keep, persistent, centred, k, loss, clip, dropout, bias
):
    both = {"epochs": 3, "batch_size": 8}
    settings = Settings(temperature=T, seed=seed).change(
        pretraining=both
        | {
            "decay": 0.01,
            "keep_inverse_t": keep,
            "persistent": persistent,
            "k": k,
            "centred": centred,
        },
        finetuning=both
        | {
            "rate": 0.002,
            "loss": loss,
            "clip": clip,
            "dropout_hidden": dropout,
            "output_bias": bias,
        },
    )
    assert_allclose(parameters(settings) / T, parameters(twin(settings)), atol=1e-9)


def test_adams_twin_has_the_rate_over_t():
    settings = Settings(temperature=0.5).change(
        pretraining={"epochs": 2}, finetuning={"epochs": 3, "optimiser": "adam", "rate": 0.01}
    )
    assert twin(settings).finetuning.rate == 0.02
    assert_allclose(parameters(settings) / 0.5, parameters(twin(settings)), atol=5e-3)  # but for ε


@given(T=st.floats(0.1, 5), optimiser=st.sampled_from(["sgd", "adam"]))
def test_equal_effective_rates_fine_tune_alike(T, optimiser):
    base = Settings(finetuning={"optimiser": optimiser})
    fine = twin(at_effective_rate(base, T, 0.2)).finetuning
    assert_allclose([fine.rate, fine.clip, fine.output_scale], [0.2, 1, 0.01])
