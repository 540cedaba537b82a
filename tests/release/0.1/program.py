"""A program written against version 0.1. Do not change it: `expected.json` is what it printed then.

With a folder as its argument, it also writes there the stored files that the tests open.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

import trbm
from trbm import data, experiments
from trbm.finetuning import Finetuning
from trbm.pretraining import Pretraining
from trbm.sklearn import DBNClassifier, TemperatureRBM


def small_data():
    table = data.load_data(source=data.EXAMPLE_TABLE, label="label")
    parts = table.train_x[:200], table.train_y[:200], table.test_x[:60], table.test_y[:60]
    return data.Dataset("small", *parts, table.classes)


def small_settings():
    settings = experiments.Settings(temperature=0.7, seed=1, hidden=(9, 7), dtype="float64")
    return settings.change(
        validation=20,
        ais_steps=20,
        pretraining={"epochs": 2, "batch_size": 20, "initial_scale": 0.5},
        finetuning={"epochs": 3, "batch_size": 10},
    )


def main(folder=None):
    digits, rng, found = small_data(), np.random.default_rng(0), {}
    x, y = digits.train_x.astype(float), digits.train_y
    first = Pretraining(epochs=2, batch_size=30, k=2, sample_visible=True, keep_inverse_t=True)
    rbm = trbm.train_rbm(data=x, n_hidden=5, temperature=0.5, recipe=first, rng=rng)
    rbms = trbm.pretrain(data=x, hidden=[6, 4], temperature=2, recipe=trbm.Pretraining(), rng=rng)
    start = {"output_bias": 0}  # the changelog's step
    second, losses = Finetuning(epochs=3, loss="squared_error", dropout_hidden=0.1, **start), []
    network = trbm.finetune(
        rbms=rbms, data=x, labels=y, recipe=second, rng=rng, n_classes=10,
        after_epoch=lambda network, loss, error: losses.append(loss),
    )  # fmt: skip
    h = rbm.hidden_probabilities(v=x)
    found["rbm"] = [
        rbm.at(temperature=2).free_energy(v=x[0]),
        rbm.energy(v=x[0], h=h[0]),
        rbm.visible_probabilities(h=h).sum(),
        rbm.gibbs(v=x, rng=rng, steps=2).sum(),
        trbm.TRBM(W=rbm.W, a=rbm.a, b=rbm.b, temperature=3).temperature,
        trbm.exact_log_z(model=rbm),
        *trbm.thermodynamics(model=rbm),
        *trbm.ais_log_z(model=rbm, data=x, rng=1, chains=5, steps=20).interval,
        *(g.sum() for g in trbm.exact_gradient(model=rbm, data=x)),
        *(g.sum() for g in trbm.cd_gradient(model=rbm, data=x, rng=rng, k=2)),
        *trbm.kurtosis(sample=trbm.firing_counts(probabilities=h, rng=rng)),
        trbm.all_states(n=3).sum(),
    ]
    stacked = trbm.DBN.stack(rbms=rbms, n_classes=3, rng=rng, output_scale=1, loss="cross_entropy")
    found["network"] = [
        *losses,
        network.gradient(x=x, labels=y)[0],
        network.predict(x=x).sum(),
        stacked.activations(x=x)[-1][0, 0],
        trbm.filter_maps(weights=network.weights, layer=2).sum(),
    ]

    settings = small_settings()
    (run,) = experiments.get_runs(settings=[settings], data=digits, maps=True, jobs=1)
    (published,) = experiments.sweep(preset="paper", temperatures=[0.5], seeds=[0], data="mnist")
    found["runs"] = [
        *(int(one.key, 16) % 10**6 for one in (run, published)),
        *(run.test_error, run.validation_error, run["train_loss"][-1], run["log_likelihood"]),
        experiments.get_network(settings=settings, data=digits).weights[0].sum(),
        *(published.test_error, published.silent_units(), published.sparseness("pretrained")),
        *(published.firing_counts().sum(), published.maps(2).sum(), published.kinds(1).sum()),
        experiments.preset_settings(name="quick", data=digits).finetuning.epochs,
        experiments.published_model(name="classifier").predict(data.load_data().test_x[0]),
    ]

    features = TemperatureRBM(6, n_iter=2, random_state=0, temperature=0.5).fit(16 * x)
    classifier = DBNClassifier(8, pretraining_epochs=2, finetuning_epochs=3, random_state=0)
    found["estimators"] = [
        features.transform(16 * x).sum(),
        features.components_.sum() + features.intercept_hidden_.sum() + features.model_.a.sum(),
        classifier.fit(x, y).predict_proba(x)[0, 0],
    ]
    if folder:
        trbm.save(model=rbm, path=folder / "rbm.npz")
        trbm.save(network, folder / "network.npz")
        (folder / "estimators.pickle").write_bytes(pickle.dumps([features, classifier]))
    return {name: [float(value) for value in values] for name, values in found.items()}


if __name__ == "__main__":
    print(json.dumps(main(*map(Path, sys.argv[1:])), indent=1))
