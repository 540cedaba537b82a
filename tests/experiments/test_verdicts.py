"""The published runs support each verdict, and other runs would not."""

from dataclasses import replace

import pytest

from trbm.experiments import presets
from trbm.verdicts import measured
from trbm.verdicts.claims import claims
from trbm.verdicts.judgement import NO, PARTLY, UNTESTABLE, YES


@pytest.fixture
def evidence():
    return measured.Evidence.gather("short")


def with_arrays_of(run, other):
    return replace(run, arrays=other.arrays)


def mirrored(runs):
    """Each run with the results of the same seed at the opposite temperature."""
    mirror = dict(zip(presets.TEMPERATURES, reversed(presets.TEMPERATURES), strict=True))
    found = {(run.temperature, run.seed): run for run in runs}
    return [with_arrays_of(run, found[mirror[T], seed]) for (T, seed), run in found.items()]


def test_the_published_runs_support_the_verdicts(evidence):
    found = {verdict: [] for verdict in (YES, PARTLY, NO, UNTESTABLE)}
    for number, claim in claims(evidence).items():
        found[claim.judgement.verdict].append(number)
    assert found == {
        YES: [1, 3, 4, 9, 11],
        PARTLY: [5, 6, 7, 8, 10, 12, 16, 17, 18],
        NO: [2, 13, 14, 15],
        UNTESTABLE: [19],
    }, "a verdict has changed, so read the verdict page, front page and README"


def test_no_trend_survives_when_hot_and_cold_change_places(evidence):
    swapped = {runs: mirrored(getattr(evidence, runs)) for runs in ("figures", "untuned")}
    before, after = claims(evidence), claims(replace(evidence, **swapped))
    for number in 5, 8, 9, 10, 11, 12, 16:
        assert before[number].judgement.verdict != NO == after[number].judgement.verdict, number
    assert after[14].judgement.verdict == PARTLY  # the one trend that the paper has backwards


def test_a_temperature_that_beat_the_tuned_rbm_would_count(evidence):
    weak = [run for run in evidence.untuned if run.temperature == 0.1]
    changed = replace(evidence, tuned=evidence.tuned | {1.0: weak})
    assert measured.improves(changed).verdict == YES


def test_four_per_cent_is_not_about_one(evidence):
    cold = next(run for run in evidence.untuned if run.temperature == 0.1)
    weak = [with_arrays_of(run, cold) for run in evidence.figures]
    assert measured.one_per_cent(replace(evidence, figures=weak)).verdict == NO


@pytest.mark.parametrize(
    ("runs", "condition"), [("figures", "on the short schedule"), ("untuned", "at full length")]
)
def test_a_trend_at_one_length_alone_holds_under_a_condition(evidence, runs, condition):
    assert measured.at_both_lengths(measured.activity, evidence).verdict == YES
    changed = replace(evidence, **{runs: mirrored(getattr(evidence, runs))})
    assert measured.at_both_lengths(measured.activity, changed)[1:] == (PARTLY, condition)
