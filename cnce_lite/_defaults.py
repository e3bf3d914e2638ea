"""The learning rate and batch size that `fit` uses unless it is given others.

Rows of a batch that share an item all push it at once, and too many together overshoot. So what
must stay small is learning rate × batch size × the load that an average row puts on the busiest
parameters. The form of each term is reasoned; the constants were found by trial, and
benchmarks/convergence.py and headroom.py test them.
"""

import numpy as np

from cnce_lite import _checks
from cnce_lite.data.pairs import Pairs
from cnce_lite.evaluation import MAX_SCORES
from cnce_lite.models import Bilinear, Model
from cnce_lite.objectives import Draw, Objective

RATE = 0.05
SAMPLE = 2**14  # rows that stand for the data
SQUARED_LENGTH = 10  # roughly, of a trained context vector and item vector together


def rate_and_size(
    model: Model, pairs: Pairs, objective: Objective, draw: Draw, epochs: int, rate: float | None
) -> tuple[float, int]:
    """A safe learning rate if `rate` is None, and a safe batch size for the rate in force."""
    rng = np.random.default_rng(0)
    rows = rng.integers(len(pairs), size=SAMPLE) if len(pairs) > SAMPLE else np.arange(len(pairs))
    context = pairs.context[rows].ravel()
    n = len(context) // len(rows)  # a context of n items counts as n pairs
    target, weight = pairs.target[rows].repeat(n), _weights(pairs, rows).repeat(n)
    busiest = max(np.bincount(ids, weight).max() for ids in (context, target)) / len(context)
    coupling = _spectral_norm(context, target, weight) / len(context)

    # A likelihood pulls on the observed item with a force of at most 1; a hinge with 1 for each
    # draw. The more a loss can push back on the noise, the worse an overshoot is punished.
    pull, push = objective._forces()
    strength = max(1, pull / 2)
    # The opening push has died away by the time that the vectors are long, so the two do not add.
    opening = _opening_load(model, pairs, objective, draw, rng) * weight.mean()
    load = strength * busiest + max(opening, strength * SQUARED_LENGTH * coupling)
    if isinstance(model, Bilinear) and model.item_vectors is model.context_vectors:
        load *= 2  # a tied vector is pushed both as a context and as an item
    reach = 10 / (1 + np.log1p(max(1, push))) / max(load, 1e-9)  # the largest rate × size

    if rate is None:
        rate = RATE / strength
        if (per_draw := getattr(model, "rate_per_draw", None)) is not None:
            rate = per_draw / max(getattr(objective, "k", 1), pull)
        # Neither an average row nor the heaviest may overshoot by itself.
        rate = min(rate / max(1, _weights(pairs, slice(None)).max() / 10), reach)

    width = objective._width(model.n_items)
    limits = [
        reach / rate,
        max(16, epochs * len(pairs) // 100),  # a short run still needs enough steps
        MAX_SCORES // width,
        np.clip(2**18 // width, 256, 4096),  # more would cost memory and save no time
    ]
    if getattr(model, "shares_weights", True):  # every row pushes those, whatever its ids
        limits += [getattr(model, "largest_batch", 256), 16 / max(busiest, 1e-9)]
    return float(rate), int(max(1, min(limits)))


def _weights(pairs: Pairs, rows: np.ndarray | slice) -> np.ndarray:
    """How many plain rows each row counts for. A reward scales both of a score's vectors' steps."""
    weight = np.broadcast_to(1.0, len(pairs))[rows] if pairs.weight is None else pairs.weight[rows]
    return weight if pairs.reward is None else weight * np.maximum(1, pairs.reward[rows] ** 2)


def _spectral_norm(context: np.ndarray, target: np.ndarray, weight: np.ndarray) -> float:
    """Of the table of counts, by power iteration: how hard the two tables move each other."""
    context, target = (np.unique(ids, return_inverse=True)[1] for ids in (context, target))
    by_target = np.bincount(target, weight)
    for _ in range(5):
        by_context = np.bincount(context, weight * by_target[target])
        by_context = by_context / (np.linalg.norm(by_context) or 1)
        by_target = np.bincount(target, weight * by_context[context])
    return float(np.linalg.norm(by_target))


def _opening_load(
    model: Model, pairs: Pairs, objective: Objective, draw: Draw, rng: np.random.Generator
) -> float:
    """The push of an average row on the busiest noise item, from the model as it stands.

    It is large when scores start far too high, as for negative sampling with few items and many
    draws.
    """
    n_rows = int(np.clip(MAX_SCORES // 32 // objective._width(model.n_items), 1, 256))
    rows = rng.integers(len(pairs), size=n_rows)
    candidates, loss_input = draw(pairs.target[rows], rng)
    if candidates is None or candidates.shape[1] == 1:  # no noise
        return 0
    reward = None if pairs.reward is None else pairs.reward[rows]
    scores = model.scores(pairs.context[rows], candidates, reward)
    _, gradient = _checks.loss_result(objective.loss(scores, loss_input), scores.shape)
    pushes = np.bincount(candidates[:, 1:].ravel(), abs(gradient[:, 1:]).ravel())
    return float(np.nan_to_num(pushes.max())) / n_rows
