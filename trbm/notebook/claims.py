"""The paper's claims, and the one rule that two chapters apply."""

CLAIMS = {
    "1": "T = 1 is the ordinary RBM.",
    "2": "T gives the model more freedom.",
    "3": "T sets the sharpness of the logistic function.",
    "4": "The error is multiplied by 1/T at each layer.",
    "5": "The test error is U-shaped, and lowest near T = 0.5.",
    "6": "The best error is around 1%.",
    "7": "The TRBM improves on the RBM.",
    "8": "Filters go from blanks through strokes to snowflakes.",
    "9": "Too low a T leaves units inactive.",
    "10": "Cold brings more digit-like maps, in earlier layers.",
    "11": "More units fire as T rises.",
    "12a": "The distribution of their number flattens as T rises.",
    "12b": "Its kurtosis falls as T rises.",
    "13a": "That kurtosis measures selectivity.",
    "13b": "The propagated error makes the units more selective.",
    "13c": "Selectivity lowers the test error.",
    "14": "Cooling raises the entropy.",
    "15": "Cooling raises the kurtosis in a gas.",
    "16": "T and the activity correspond one to one.",
    "17": "Training settles into an equilibrium that depends on T, and forgets its start.",
    "18": "No earlier work on Boltzmann machines or RBMs considered temperature.",
    "19": "This bears on human cognition in winter.",
}
"""In our words, by their numbers in the verdict."""


def around_one(percent: float) -> bool | None:
    """Claim 6: an error of up to 1.1% counts as "around 1%", and one above 1.3% does not."""
    return None if 1.1 < percent <= 1.3 else bool(percent <= 1.1)
