"""The settings of the control experiments. The book's "Designs" page gives the reasons."""

from trbm.experiments.settings import Settings

FACTORS = ("none", "rate", "initial scale", "decay", "all three")

BASELINE_TEMPERATURES = (0.2, 0.5, 1.0, 2.0)
EFFECTIVE_RATES = (0.025, 0.1, 0.2, 0.4, 0.8, 1.6)
"""The fair baseline's values of η/T²."""
VARIANTS = ("our recipe", "1/T kept", "squared error")
DROPOUT_CANDIDATES = ((1.0, 0.3), (1.0, 0.5), (0.5, 0.3), (0.5, 0.5))
"""Temperatures and shares of hidden units to drop, in the order that settles a tie."""


def rescaled(settings: Settings) -> Settings:
    """The settings at T = 1 whose weights equal those of `settings` divided by T."""
    T, pre, fine = settings.temperature, settings.pretraining, settings.finetuning
    power = T**2 if pre.keep_inverse_t else T
    return settings.change(
        temperature=1.0,
        pretraining={
            "rate": pre.rate / power,
            "decay": pre.decay * power,
            "initial_scale": pre.initial_scale / T,
        },
        finetuning={
            "rate": fine.rate / T**2,
            "output_scale": fine.output_scale / T,
            "clip": None if fine.clip is None else fine.clip * T,
        },
    )


def shortened(base: Settings) -> Settings:
    """`base` with its epochs cut in the proportions that turn `paper` into `short`."""
    return base.change(
        pretraining={"epochs": base.pretraining.epochs // 5},
        finetuning={"epochs": base.finetuning.epochs * 3 // 5},
    )


def first_layer(base: Settings) -> Settings:
    """Only the first TRBM of `base`, under an output layer that trains for one epoch."""
    return base.change(hidden=base.hidden[:1], finetuning={"epochs": 1})


def one_factor(base: Settings, T: float, factor: str) -> Settings:
    """A first layer at T = 1, with one of `FACTORS` rescaled as temperature `T` rescales it."""
    cold = rescaled(base.change(temperature=T)).pretraining
    names = {"none": [], "all three": ["rate", "initial_scale", "decay"]}
    chosen = names.get(factor, [factor.replace(" ", "_")])
    changes = {name: getattr(cold, name) for name in chosen}
    return first_layer(base).change(temperature=1.0, pretraining=changes)


def baseline(base: Settings, T: float, effective_rate: float, validation: int) -> Settings:
    """A run at `T` that is fine-tuned as `base` would be at T = 1 with `effective_rate`."""
    fine = base.finetuning
    return base.change(
        temperature=T,
        validation=validation,
        finetuning={
            "rate": effective_rate * T**2,
            "output_scale": fine.output_scale * T,
            "clip": None if fine.clip is None else fine.clip / T,
        },
    )


def variant(base: Settings, T: float, name: str) -> Settings:
    """A run at `T` under one of `VARIANTS`, the readings of what the paper leaves open."""
    return base.change(
        temperature=T,
        pretraining={"keep_inverse_t": name == "1/T kept" and T != 1},
        finetuning={"loss": "squared_error" if name == "squared error" else "cross_entropy"},
    )


def dropout_candidate(tuned: Settings, hidden: float) -> Settings:
    """A run that the fair baseline chose, fine-tuned for longer with dropout."""
    return tuned.change(finetuning={"epochs": 40, "dropout_input": 0.2, "dropout_hidden": hidden})


def dropout_final(candidate: Settings, pretraining_epochs: int) -> Settings:
    """The chosen candidate on all the training rows, with both stages longer."""
    return candidate.change(
        validation=0, pretraining={"epochs": pretraining_epochs}, finetuning={"epochs": 100}
    )


def likelihood(base: Settings, T: float) -> Settings:
    """A first layer at temperature `T`, with its log-likelihood estimated by AIS."""
    return first_layer(base).change(temperature=T, ais_steps=14_500)
