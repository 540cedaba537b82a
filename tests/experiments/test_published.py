import numpy as np
import pytest

from trbm.data import DataError, load_data
from trbm.experiments import Settings, get_runs, published_model, publishing, sweep
from trbm.experiments.settings import ALGORITHM
from trbm.locations import PUBLISHED


def test_the_store_holds_the_catalogue_and_nothing_else():
    keys = {run.key for run in publishing.catalogue()}
    assert {path.stem for path in (PUBLISHED / "runs").iterdir()} == keys
    assert sum(path.stat().st_size for path in PUBLISHED.rglob("*.npz")) < 15e6


@pytest.mark.parametrize(("preset", "count"), [("short", 40), ("paper", 24)])
def test_the_papers_experiment_opens_without_mnist_and_is_full_size(preset, count):
    runs = sweep(preset)
    assert len(runs) == count
    sample = load_data("sample")
    for run in runs:
        assert run.settings.hidden == (500, 500, 2000) and run.data["train_rows"] == 60_000
        assert run.test_error == run["test_wrong"].mean()
        assert len(run.firing_counts()) == len(run["test_predictions"]) == 10_000
        # The sample's first test digits are MNIST's first, so the predictions can be checked.
        wrong = run["test_predictions"][:1000] != sample.test_y[:1000]
        assert np.array_equal(wrong, run["test_wrong"][:1000])


def test_other_settings_are_never_answered_by_a_published_run(monkeypatch):
    with pytest.raises(DataError, match="TRBM_MNIST_DIR"):
        get_runs([Settings().change(finetuning={"rate": 0.11})])
    with pytest.raises(DataError, match="TRBM_MNIST_DIR"):
        sweep("short", [1], [1], maps=True)
    monkeypatch.setenv("TRBM_RETRAIN", "1")
    with pytest.raises(DataError, match="TRBM_MNIST_DIR"):
        sweep("short", [1], [0])


def test_the_published_first_layer_is_that_of_its_run():
    runs = get_runs([publishing.FIRST_LAYER, publishing.FIRST_LAYER.change(seed=1)])
    p = published_model("first-layer").hidden_probabilities(load_data("sample").test_x)
    own, other = (np.corrcoef(p.mean(axis=0), run["pretrained_mean"])[0, 1] for run in runs)
    assert own > 0.9 and abs(other) < 0.2


def test_the_published_classifier_is_that_of_its_run():
    own, other = get_runs([publishing.CLASSIFIER, Settings(temperature=0.5)])
    predictions = published_model("classifier").predict(load_data("sample").test_x[:1000])
    assert np.array_equal(predictions, own["test_predictions"][:1000])
    assert not np.array_equal(predictions, other["test_predictions"][:1000])


def test_agreement_counts_the_predictions_that_differ():
    one, other = sweep("short", [1], [0, 1])
    assert "differ on 0 of 10,000" in publishing.agreement(one, one)
    assert "differ on 0 of" not in publishing.agreement(one, other)


def test_the_numerics_are_those_of_the_stored_runs(tiny, blobs):
    """A tripwire and not an oracle: the other tests say whether the numerics are right."""
    plain = tiny.change(dtype="float64", temperature=0.7, pretraining={"momentum_delay": 1})
    other = plain.change(
        validation=40,
        pretraining={"persistent": True, "keep_inverse_t": True},
        finetuning={"loss": "squared_error", "dropout_hidden": 0.1, "clip": 0.1},
    )
    found = [
        value
        for run in get_runs([plain, other], blobs, jobs=1)
        for value in (run["train_loss"][-1], run.firing_counts().mean())
    ]
    assert (ALGORITHM, found) == (
        1,
        pytest.approx([0.07688416044, 3.2994, 0.2377877826, 0.763], rel=1e-7),
    ), (
        "The same settings now give other results. If that is intended, raise ALGORITHM, "
        "regenerate the published runs, and put the new numbers here."
    )
