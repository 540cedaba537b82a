"""What a chapter says before it trains, and what it refuses before it trains."""

import pytest

from trbm.experiments import Settings, expect_runs, get_runs, planning, results, sweep
from trbm.experiments.store import Store
from trbm.notebook import needs


def test_stages_get_one_estimate_for_all_of_them_and_a_log_gets_no_bar(tiny, blobs, capsys):
    get_runs([tiny], blobs, jobs=1)
    assert "Training 1 run on blobs, 1 at a time: roughly" in capsys.readouterr().err
    expect_runs(4)
    for seed in range(4):
        get_runs([tiny.change(seed=seed)], blobs, jobs=1)
    said = capsys.readouterr().err
    assert said.count("Training 1 run") == 3 and said.count("roughly") == 1
    assert "about 3 runs are left: roughly" in said.splitlines()[0]
    assert said.count("Finished 1 of 1") == 3 and "\r" not in said


def test_a_long_wait_names_the_line_to_change(blobs, cache):
    for epochs, named in (1, False), (10**6, True):
        runs = [Settings().change(pretraining={"epochs": epochs})]
        assert ('preset = "quick"' in planning.announcement(runs, blobs, Store(cache), 1)) == named


@pytest.mark.parametrize(
    "name",
    [
        "baseline",
        "causes",
        "contest",
        "dropout",
        "labels",
        "length",
        "noise",
        "sparsity",
        "variants",
    ],
)
def test_a_chapter_expects_about_as_many_runs_as_it_asks_for(name, chapter):
    asked = set()

    def answer(wanted, data, **options):
        runs = get_runs(wanted, data, **options)
        asked.update(run.key for run in runs if run.data["name"] == "MNIST")
        return runs

    chapter(name, answer)
    assert planning.TOTAL.expected == pytest.approx(len(asked), rel=0.3)


@pytest.mark.parametrize("amounts", ["5,100", "100,50000"])
def test_an_amount_of_labels_that_cannot_be_used_is_refused(amounts, chapter):
    with pytest.raises(ValueError, match="10 classes, and below all 50,000 labels; got 5"):
        chapter("labels", amounts=amounts)


def test_a_page_that_names_no_temperature_is_not_ended_by_its_grid(capsys):
    table = results(sweep("short", [1], [0]))
    needs(table, tried=table)
    assert not capsys.readouterr().out
