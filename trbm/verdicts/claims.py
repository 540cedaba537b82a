"""The nineteen claims, with their judgements and the pages that hold the evidence."""

from functools import partial
from typing import NamedTuple

from trbm.verdicts import exact, measured
from trbm.verdicts.judgement import PARTLY, UNTESTABLE, Judgement

PAGES = {
    "theorem": "[Rescaling](rescaling_theorem.ipynb)",
    "theorem1": "[Theorem 1](theorem1_contrastive_divergence.ipynb)",
    "theorem2": "[Theorem 2](theorem2_backpropagation.ipynb)",
    "fig1": "[Figure 1](fig1_machines.ipynb)",
    "fig4": "[Figure 4](fig4_test_error.ipynb)",
    "fig5": "[Figure 5](fig5_first_layer.ipynb)",
    "fig6": "[Figure 6](fig6_second_layer.ipynb)",
    "fig7": "[Figure 7](fig7_firing.ipynb)",
    "baseline": "[Baseline](baseline_tuned_rate.ipynb)",
    "sparsity": "[Sparsity](sparsity.ipynb)",
    "heating": "[Heating](thermodynamics.ipynb)",
    "sources": "[Sources](../book/bibliography.md)",
    "": "None",
}
EARLIER_WORK = Judgement(
    "Desjardins et al. (2010) trained RBMs with chains at several temperatures. For them it was "
    "an aid to sampling, and not a setting of the model.",
    PARTLY,
    "as a setting of the model",
)
COGNITION = Judgement("Nothing: these networks are not people.", UNTESTABLE)


class Claim(NamedTuple):
    """One row of the verdict page."""

    says: str
    judgement: Judgement
    page: str

    def row(self, number: int) -> dict[str, str]:
        """The row in Markdown."""
        found, verdict, condition = self.judgement
        return {
            "The paper says": f"{number}\\. {self.says}",
            "We measured": found,
            "Verdict": f"**{verdict}**" + f": {condition}" * bool(condition),
            "Evidence": PAGES[self.page],
        }


def claims(e: measured.Evidence) -> dict[int, Claim]:
    """Every claim, by its number."""
    both = partial(measured.at_both_lengths, e=e)
    listed = [
        ("T = 1 is the ordinary RBM.", exact.ordinary_rbm(), "theorem"),
        ("T gives the model more freedom.", exact.more_freedom(), "theorem"),
        ("T sets the sharpness of the logistic function.", exact.sharpness(), "theorem1"),
        ("The error is multiplied by 1/T at each layer.", exact.error_signal(), "theorem2"),
        ("The test error is U-shaped, and lowest near T = 0.5.", measured.u_shape(e), "fig4"),
        ("The best error is about 1%.", measured.one_per_cent(e), "fig4"),
        ("The TRBM improves on the RBM.", measured.improves(e), "baseline"),
        ("Filters go from blanks through strokes to snowflakes.", both(measured.filters), "fig5"),
        ("Too low a T leaves units inactive.", both(measured.inactive), "fig7"),
        ("Cold brings more digit-like maps, in earlier layers.", both(measured.digit_maps), "fig6"),
        ("More units fire as T rises.", both(measured.activity), "fig7"),
        ("The kurtosis of their number falls as T rises.", both(measured.kurtosis_falls), "fig7"),
        (
            "That kurtosis is selectivity, which the propagated error shapes and which lowers "
            "the test error.",
            measured.selectivity(e),
            "fig7",
        ),
        ("Cooling raises the entropy.", measured.entropy(e), "heating"),
        ("Cooling raises the kurtosis in a gas.", exact.gas_kurtosis(), "fig1"),
        (
            "T and the activity correspond one to one.",
            measured.one_to_one(e.like_the_controls),
            "sparsity",
        ),
        ("The network is like a system in thermal equilibrium.", exact.equilibrium(), "heating"),
        ("No earlier work on RBMs considered temperature.", EARLIER_WORK, "sources"),
        ("This bears on human cognition in winter.", COGNITION, ""),
    ]
    return {number: Claim(*entry) for number, entry in enumerate(listed, 1)}
