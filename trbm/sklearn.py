"""scikit-learn estimators over the package's mathematics. They need scikit-learn."""

from __future__ import annotations  # the book documents this module without scikit-learn

import hashlib
import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.sparse import issparse

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClassNamePrefixFeaturesOutMixin,
        TransformerMixin,
    )
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.utils import check_array, check_random_state, gen_batches
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("trbm.sklearn needs scikit-learn: pip install scikit-learn") from error

from trbm import scaling
from trbm.dbn import DBN
from trbm.finetuning import Finetuning, finetune
from trbm.pretraining import Pretraining, RBMTrainer, pretrain
from trbm.rbm import TRBM, bernoulli
from trbm.samplers import PersistentChains
from trbm.sgd import Diverged, minibatches, overflow_as_divergence
from trbm.support import checks
from trbm.support.checks import Array

__all__ = ["DBNClassifier", "TemperatureRBM"]

FLOATS = (np.float64, np.float32)
RBM_INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": (*FLOATS, np.bool_)}
ALL_UNITS_UP_TO = 32
BATCH_SIZE, LEAST_EPOCHS, LEAST_UPDATES = 32, 40, 800


def _generator(random_state: Any) -> Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def _parameter(name: str, doc: str) -> Any:
    """One of `model_`'s arrays, as `BernoulliRBM` names it and turns it."""

    def assign(self: TemperatureRBM, value: ArrayLike) -> None:
        if not hasattr(self, "model_"):
            self.model_ = TRBM([[0]], [0], [0], self.temperature)
            self.model_.W = self.model_.a = self.model_.b = np.empty(0)  # not assigned yet
        setattr(self.model_, name, np.array(value).T)

    return property(lambda self: getattr(self.model_, name).T, assign, doc=doc)


class TemperatureRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """`BernoulliRBM` with a temperature: persistent CD, with no momentum and no weight decay.

    It has the arguments, methods and attributes of `BernoulliRBM`, and with the same weights at
    `temperature=1` it gives the same answers for values in [0, 1]. Every method takes sparse
    matrices too. The fitted `trbm.TRBM` is `model_`, and assigning to `components_` or to an
    intercept changes it.

    Training values outside [0, 1] are scaled by `scaler_`, under the rule of `load_data`. Later
    inputs are clipped to the training range. A Boolean array, such as `gibbs` returns, holds the
    units' own states and is never scaled.
    """

    components_ = _parameter("W", "The weights, of shape (n_components, n_features).")
    intercept_visible_ = _parameter("a", "The visible biases.")
    intercept_hidden_ = _parameter("b", "The hidden biases.")
    scaler_: MinMaxScaler | None = None

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: float = 0.1,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: int = 0,
        random_state: Any = None,
        temperature: float = 1.0,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state
        self.temperature = temperature

    @property
    def random_state_(self) -> np.random.RandomState:
        """The source of the random numbers of `gibbs` and `partial_fit`."""
        return np.random.RandomState(self._rng.bit_generator)

    @random_state_.setter
    def random_state_(self, value: Any) -> None:
        self._rng = _generator(value)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Train new weights for `n_iter` epochs. With `verbose`, report each of them."""
        x = validate_data(self, X, order="C", **RBM_INPUT)
        self.scaler_, self._rng = _scaler(x), _generator(self.random_state)
        trainer = self._new_trainer(x)
        self.model_ = trainer.model
        for epoch in range(1, self.n_iter + 1):
            start = time.perf_counter()
            with overflow_as_divergence(self._arrays(), f"epoch {epoch}"):
                for rows in minibatches(x.shape[0], self.batch_size, self._rng):
                    trainer.step(self._visible(x[rows]))
            if self.verbose:
                seconds, score = time.perf_counter() - start, self._pseudo_likelihood(x).mean()
                print(
                    f"[{type(self).__name__}] Iteration {epoch}, "
                    f"pseudo-likelihood = {score:.2f}, time = {seconds:.2f}s"
                )
        self._keep_chains(trainer.sampler, self._rng.spawn(1)[0])
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """One update from all the rows of `X`, at the present `learning_rate` and `temperature`.

        The weights and the chains, `h_samples_`, go on from where they were. The range of
        `scaler_` widens to hold each batch.
        """
        x = validate_data(self, X, reset=not hasattr(self, "n_features_in_"), **RBM_INPUT)
        self.scaler_ = _scaler(x, self.scaler_)
        if not hasattr(self, "model_"):
            self.model_ = self._new_trainer(x).model
        model, chains = self._checked_model(), PersistentChains()
        model.temperature = self.temperature
        chains.h = getattr(self, "h_samples_", None)
        if chains.h is None or chains.h.shape[1] != len(model.b):
            chains.h = np.zeros((self.batch_size, len(model.b)), model.W.dtype)
        trainer = RBMTrainer(model, self._recipe(), self._random(), sampler=chains)
        with overflow_as_divergence(self._arrays(), "partial_fit"):
            trainer.step(self._visible(x))
        self._keep_chains(chains, self._rng)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """P(h = 1 | v) for each row."""
        model = self._checked_model()
        x = validate_data(self, X, reset=False, **RBM_INPUT)
        return self._by_blocks(model.hidden_probabilities, x)

    def gibbs(self, v: ArrayLike) -> Array:
        """One Gibbs step from each row of `v`, or from one state. The result is Boolean."""
        model = self._checked_model()
        if hasattr(v, "columns"):  # what gibbs returns has no names to check
            validate_data(self, v, reset=False, skip_check_array=True)
        x = check_array(v, ensure_2d=False, **RBM_INPUT)
        rows = x.reshape(1, -1) if x.ndim == 1 else x
        new = self._by_blocks(lambda v: model.gibbs(v, self._random()) == 1, rows)
        return new.reshape(x.shape)

    def score_samples(self, X: ArrayLike) -> Array:
        """The log pseudo-likelihood of each row, Σᵢ log P(vᵢ | the other units).

        It is exact up to 32 features. Beyond that it is estimated from one unit, as
        `BernoulliRBM`'s is, and from n different units for a row that occurs n times.
        """
        self._checked_model()
        return self._pseudo_likelihood(validate_data(self, X, reset=False, **RBM_INPUT))

    def _pseudo_likelihood(self, x: Any) -> Array:
        """A row's hash picks its units, so that the order of the rows does not matter."""
        model, n = self.model_, x.shape[1]
        hashes, first, inverse, counts = np.unique_all(self._by_blocks(_hashes, x))
        n_units = np.where(n <= ALL_UNITS_UP_TO, n, counts.clip(max=n))
        total = np.zeros(len(hashes))
        for block in gen_batches(len(hashes), _block_rows(x)):
            v = self._visible(x[first[block]])
            F = model.free_energy(v)
            for k in range(n_units[block].max()):
                rows = np.flatnonzero(k < n_units[block])
                units = (hashes[block][rows] + k * n // n_units[block][rows]) % n
                flipped, at = v[rows], (np.arange(len(rows)), units)
                flipped[at] = 1 - flipped[at]
                gap = model.free_energy(flipped) - F[rows]
                total[block][rows] -= np.logaddexp(0, -gap / model.temperature)
        return (n * total / n_units).astype(model.W.dtype)[inverse]

    def _recipe(self) -> Pretraining:
        return Pretraining(
            epochs=self.n_iter,
            batch_size=self.batch_size,
            rate=self.learning_rate,
            decay=0,
            initial_scale=0.01,
            initial_momentum=0,
            momentum=0,
            persistent=True,
        )

    def _random(self) -> Generator:
        if not hasattr(self, "_rng"):
            self._rng = _generator(self.random_state)
        return self._rng

    def _new_trainer(self, x: Any) -> RBMTrainer:
        like = np.zeros((1, x.shape[1]), x.dtype)
        recipe, rng = self._recipe(), self._random()
        return RBMTrainer.start(like, self.n_components, self.temperature, recipe, rng)

    def _keep_chains(self, chains: Any, rng: Generator) -> None:
        shape = self.batch_size, len(self.model_.b)  # data with fewer rows starts fewer chains
        h = chains.h
        self.h_samples_ = np.zeros(shape) if h is None else bernoulli(np.resize(h, shape), rng)

    def _arrays(self) -> list[Array]:
        return [self.model_.W, self.model_.a, self.model_.b]

    def _checked_model(self) -> TRBM:
        """The arrays are assigned one at a time, so they need to fit together only now."""
        check_is_fitted(self, "model_")
        model = self.model_
        model.W = checks.matrix("components_", model.W)
        (n, m), dtype = model.W.shape, model.W.dtype
        a, b = (
            (model.a if model.a.size else np.zeros(n)),
            (model.b if model.b.size else np.zeros(m)),
        )
        model.a = checks.vector("intercept_visible_", a, n, dtype)
        model.b = checks.vector("intercept_hidden_", b, m, dtype)
        return model

    def _visible(self, x: Any) -> Array:
        """Rows of validated input, as dense states in [0, 1]."""
        if x.shape[1] != len(self.model_.a):
            raise ValueError(f"X has {x.shape[1]} features, but the RBM has {len(self.model_.a)}")
        x = x.toarray() if issparse(x) else x
        v = x if x.dtype == bool else _scaled(self.scaler_, x)
        return v.astype(self.model_.W.dtype, copy=False)

    def _by_blocks(self, method: Callable[[Array], Array], x: Any) -> Array:
        """Apply `method` to the states, without ever making all of a sparse matrix dense."""
        blocks = gen_batches(x.shape[0], _block_rows(x))
        return np.concatenate([method(self._visible(x[rows])) for rows in blocks])

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class DBNClassifier(ClassifierMixin, BaseEstimator):
    """Pretrained TRBMs under an output layer, fine-tuned by back-propagation.

    The settings are those of `trbm.Pretraining` and `trbm.Finetuning`, and None leaves one to
    their defaults, which suit the sampler and the optimiser. Here, though, a minibatch has 32
    rows unless it is for conjugate gradients, and fine-tuning takes 40 epochs, or on small data
    enough for 800 such minibatches. A `momentum` that you give serves both stages, except that
    the first five epochs of pretraining use at most 0.5.

    Features are scaled as in `TemperatureRBM`. The fitted `trbm.DBN` is `network_`. A fit that
    ends no better than a guess gives a `ConvergenceWarning`, and one whose weights overflow raises
    `trbm.Diverged`.
    """

    optimiser = "sgd"  # of a pickled estimator that names none

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        *,
        temperature: float = 1.0,
        pretraining_epochs: int = 10,
        pretraining_rate: float = 0.02,
        weight_decay: float = 0.0002,
        initial_scale: float = 0.1,
        cd_steps: int = 1,
        persistent: bool = False,
        keep_inverse_t: bool = False,
        finetuning_epochs: int | None = None,
        finetuning_rate: float | None = None,
        momentum: float | None = None,
        clip: float | None = 1.0,
        output_scale: float | None = None,
        loss: str = "cross_entropy",
        dropout_input: float = 0.0,
        dropout_hidden: float = 0.0,
        batch_size: int | None = None,
        optimiser: str = "sgd",
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.temperature = temperature
        self.pretraining_epochs = pretraining_epochs
        self.pretraining_rate = pretraining_rate
        self.weight_decay = weight_decay
        self.initial_scale = initial_scale
        self.cd_steps = cd_steps
        self.persistent = persistent
        self.keep_inverse_t = keep_inverse_t
        self.finetuning_epochs = finetuning_epochs
        self.finetuning_rate = finetuning_rate
        self.momentum = momentum
        self.clip = clip
        self.output_scale = output_scale
        self.loss = loss
        self.dropout_input = dropout_input
        self.dropout_hidden = dropout_hidden
        self.batch_size = batch_size
        self.optimiser = optimiser
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Pretrain on the rows of `X`, and fine-tune on the labels `y`."""
        x, y = validate_data(self, X, y, dtype=FLOATS, order="C")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class, and a classifier needs at least two")
        self.scaler_ = _scaler(x)
        x, rng = _scaled(self.scaler_, x), _generator(self.random_state)
        first, second = self._pretraining(), self._finetuning(len(x))
        sizes = np.atleast_1d(self.hidden_layer_sizes).tolist()
        hidden = [checks.count("each of hidden_layer_sizes", size) for size in sizes]
        rbms: list[TRBM] = pretrain(x, hidden, self.temperature, first, rng)
        epochs: list[DBN] = []
        try:
            finetune(rbms, x, labels, second, rng, after_epoch=lambda net, *_: epochs.append(net))
        except Diverged as error:
            if len(epochs) < second.epochs:
                raise
            warnings.warn(f"the network learned nothing: {error}", ConvergenceWarning, stacklevel=2)
        self.network_ = epochs[-1]
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The most probable class of each row."""
        x = self._input(X)
        return self.classes_[self.network_.predict(x)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """The outputs for each row, normalised to add up to 1."""
        x = self._input(X)
        outputs = self.network_.activations(x)[-1]
        return outputs / outputs.sum(axis=1, keepdims=True)

    def _pretraining(self) -> Pretraining:
        recipe = Pretraining(
            epochs=self.pretraining_epochs,
            batch_size=BATCH_SIZE if self.batch_size is None else self.batch_size,
            rate=self.pretraining_rate,
            decay=self.weight_decay,
            initial_scale=self.initial_scale,
            k=self.cd_steps,
            persistent=self.persistent,
            keep_inverse_t=self.keep_inverse_t,
            **_given(momentum=self.momentum),
        )
        if self.momentum is None:
            return recipe
        return replace(recipe, initial_momentum=min(0.5, recipe.momentum))

    def _finetuning(self, n_rows: int) -> Finetuning:
        enough = max(LEAST_EPOCHS, LEAST_UPDATES // math.ceil(n_rows / BATCH_SIZE))
        settings: dict[str, Any] = {"epochs": enough}
        if self.optimiser != "cg":
            settings |= _given(batch_size=BATCH_SIZE, momentum=self.momentum)
        settings |= _given(
            epochs=self.finetuning_epochs,
            batch_size=self.batch_size,
            rate=self.finetuning_rate,
            output_scale=self.output_scale,
        )
        return Finetuning(
            clip=self.clip,
            loss=self.loss,
            dropout_input=self.dropout_input,
            dropout_hidden=self.dropout_hidden,
            optimiser=self.optimiser,
            **settings,
        )

    def _input(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return _scaled(self.scaler_, validate_data(self, X, dtype=FLOATS, reset=False))


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _scaler(x: Any, scaler: MinMaxScaler | None = None) -> MinMaxScaler | None:
    """`scaler` widened to hold `x`, or None as long as all values lie in [0, 1]."""
    ends = None if x.dtype == bool else scaling.ends(x) if scaler else scaling.ranges(x)
    return (scaler or MinMaxScaler()).partial_fit(np.vstack(ends)) if ends else scaler


def _block_rows(x: Any) -> int:
    return 2**22 // x.shape[1] + 1


def _hashes(v: Array) -> Array:
    digests = (hashlib.blake2b(row.tobytes(), digest_size=7).digest() for row in v)
    return np.array([int.from_bytes(digest) for digest in digests], dtype=np.int64)


def _scaled(scaler: MinMaxScaler | None, x: Array) -> Array:
    """scikit-learn's estimators must take any finite input, and a TRBM takes only [0, 1]."""
    return np.clip(x * scaler.scale_ + scaler.min_ if scaler else x, 0, 1).astype(x.dtype)
