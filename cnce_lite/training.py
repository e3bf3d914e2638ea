"""The one training loop: pairs, noise, scores, loss, step."""

from collections.abc import Callable, Iterator, Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cnce_lite import _checks
from cnce_lite._defaults import rate_and_size
from cnce_lite.data.pairs import Pairs, check_same_vocabulary, check_usable
from cnce_lite.evaluation import evaluate
from cnce_lite.models import Model
from cnce_lite.objectives import Draw, Objective

if TYPE_CHECKING:
    import pandas as pd

BLOCK = 2**17  # noise draws made at a time: enough to be quick, in a few megabytes
DIVERGED = 1e7  # no model that is still learning has a loss this large on an average example


class Batch(NamedTuple):
    context: np.ndarray
    candidates: np.ndarray | None
    loss_input: np.ndarray  # log(k Pn) for a sampled loss, the targets for the softmax
    reward: np.ndarray | None
    weight: np.ndarray | None


def fit(
    model: Model,
    pairs: Pairs,
    objective: Objective,
    *,
    epochs: int = 5,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    l2: float = 0.0,
    validation: Pairs | None = None,
    callback: Callable[[Any], Mapping[str, float] | None] | None = None,
    checkpoints: int = 10,
    seed: int | None = 0,
) -> "pd.DataFrame":
    """Train `model` in place by stochastic gradient descent, and return its history.

    A second call continues from where the first stopped. So does a call after Ctrl-C, which
    raises KeyboardInterrupt as usual and leaves the model as trained so far.

    Parameters
    ----------
    model
        Anything with `n_items`, `scores` and `step`, as in `Bilinear`.
    pairs, objective, epochs
        The data, what to minimise, and the number of passes over the data.
    learning_rate
        The first step size on the batch's *summed* loss. It falls in a straight line to zero.
        The default is 0.05, or less where one row would push too hard: under a loss that, like
        the hinge, pulls once for each draw, with heavy weights, or in a `MarginNetwork`.
    batch_size
        By default the largest that is safe for these data, this loss and this learning rate: up
        to 4096 for `Bilinear`, and for your own model up to its `largest_batch`, or else 256.
    l2
        Each step shrinks the vectors that it touches, never the biases, by ``learning_rate * l2``.
    validation
        Held-out pairs, with the same vocabulary, to `evaluate` at each checkpoint.
    callback
        Called as ``callback(model)`` at each checkpoint. It may return a dict of further columns.
    checkpoints
        The number of rows in the history, evenly spaced, and at most one for each batch.
    seed
        Fixes the order of the examples and the noise.

    Returns
    -------
    pandas.DataFrame
        `examples` and `seconds` so far, the mean `loss` since the row before, and with
        `validation` its `perplexity` and `mrr`. Time spent at checkpoints is not counted.
        A sampled loss that ignores log Pn, such as negative sampling, learns P / Pn. It also gets
        `corrected_perplexity` and `corrected_mrr`, with log Pn put back: compare those. (There,
        an item that noise never draws counts as half of one observation.)
        Its `attrs` hold the `learning_rate` and `batch_size` that were used.

    Examples
    --------
    >>> from cnce_lite import NCE, Bilinear, datasets
    >>> pairs, truth = datasets.synthetic(n_pairs=1000)
    >>> fit(Bilinear(pairs.n_items), pairs, NCE(k=5), epochs=2).examples.tolist()[-1]
    2000
    """
    from cnce_lite._progress import progress_bar

    if not isinstance(objective, Objective):
        raise ValueError(f"objective must be one such as NCE(k=5), not {objective!r}")
    if not all(hasattr(model, name) for name in ("n_items", "scores", "step")):
        raise ValueError(f"model must have n_items, scores and step, unlike {model!r}")
    if callback is not None and not callable(callback):
        raise ValueError(f"callback must be a function of the model, not {callback!r}")
    check_usable("pairs", pairs, model.n_items)
    if validation is not None:
        check_same_vocabulary(pairs, validation)
        check_usable("validation", validation, model.n_items)
        if validation.context.shape[1:] != pairs.context.shape[1:]:
            model.scores(validation.context[:1], None, None)  # a wrong width fails before training
    total = _checks.whole("epochs", epochs) * len(pairs)
    checkpoints = _checks.whole("checkpoints", checkpoints)
    if learning_rate is not None:
        _checks.positive("learning_rate", learning_rate)

    start = perf_counter()
    draw, width = objective._sampler(pairs), objective._width(model.n_items)
    if learning_rate is None or batch_size is None:
        learning_rate, safe = rate_and_size(model, pairs, objective, draw, epochs, learning_rate)
        batch_size = safe if batch_size is None else batch_size
    if learning_rate * _checks.non_negative("l2", l2) >= 1:
        raise ValueError("learning_rate * l2 must be below 1, or a step wipes the vectors out")
    batches = _batches(pairs, draw, width, _checks.whole("batch_size", batch_size), epochs, seed)
    history: list[dict[str, float]] = []
    seen, recorded, summed_loss = 0, 0, 0.0
    progress = progress_bar(total, repr(objective))
    # Overflow is reported once, as divergence, and not as a stream of warnings.
    with progress, np.errstate(over="ignore", invalid="ignore"):
        if width > 1024:  # NumPy's buffering only slows long rows down; errstate puts it back
            np.setbufsize(1024)
        for batch in batches:
            loss, d_scores = _loss(model, objective, batch, learning_rate)
            rate = learning_rate * (1 - seen / total)
            model.step(batch.context, batch.candidates, d_scores, rate, batch.reward, l2)
            seen, summed_loss = seen + len(batch.context), summed_loss + loss
            progress.update(len(batch.context))
            if seen * checkpoints // total > recorded * checkpoints // total:
                paused = perf_counter()
                _loss(model, objective, batch, learning_rate)  # did this very step diverge?
                mean_loss = summed_loss / (seen - recorded)
                row = {"examples": seen, "seconds": paused - start, "loss": mean_loss}
                if validation is not None:
                    row |= _validate(model, pairs, objective, validation)
                if callback is not None and isinstance(columns := callback(model), Mapping):
                    row |= columns
                history.append(row)
                recorded, summed_loss = seen, 0.0
                start += perf_counter() - paused
    return _table(history, learning_rate=learning_rate, batch_size=batch_size)


def _table(rows: list[dict[str, float]], **attrs: float) -> Any:
    try:
        import pandas as pd
    except ModuleNotFoundError:  # in a browser tab, where the exercises train too
        return rows
    table = pd.DataFrame(rows)
    table.attrs = attrs
    return table


def _validate(
    model: Model, pairs: Pairs, objective: Objective, validation: Pairs
) -> dict[str, float]:
    columns = evaluate(model, validation)._asdict()
    if (offset := objective._offset(pairs)) is not None:
        perplexity, mrr = evaluate(model, validation, offset=offset)
        columns |= {"corrected_perplexity": perplexity, "corrected_mrr": mrr}
    return columns


def _loss(
    model: Model, objective: Objective, batch: Batch, learning_rate: float
) -> tuple[float, np.ndarray]:
    """The batch's summed, weighted loss, and its gradient by the scores."""
    scores = model.scores(batch.context, batch.candidates, batch.reward)
    loss, d_scores = _checks.loss_result(objective.loss(scores, batch.loss_input), scores.shape)
    summed = float(loss.sum())
    if not abs(summed) < DIVERGED * len(loss):
        raise ValueError(
            f"training diverged (mean loss {summed / len(loss):.3g}): start from a new model with "
            f"a learning_rate below {learning_rate:g} or a smaller batch_size"
        )
    if batch.weight is None:
        return summed, d_scores
    return float(loss @ batch.weight), d_scores * batch.weight.astype(scores.dtype)[:, None]


def _batches(
    pairs: Pairs, draw: Draw, width: int, size: int, epochs: int, seed: int | None
) -> Iterator[Batch]:
    """Shuffled batches, with their noise drawn a block at a time so that memory stays flat."""
    rng = _checks.generator(seed)
    order = np.arange(len(pairs))
    block_size = size * max(1, BLOCK // (size * width))
    for _ in range(epochs):
        rng.shuffle(order)
        for first in range(0, len(order), block_size):
            rows = order[first : first + block_size]
            optional = [None if c is None else c[rows] for c in (pairs.reward, pairs.weight)]
            block = [pairs.context[rows], *draw(pairs.target[rows], rng), *optional]
            for at in range(0, len(rows), size):
                yield Batch._make([None if c is None else c[at : at + size] for c in block])
