"""Do the defaults of `fit` reach a good loss everywhere? python benchmarks/convergence.py [NAME...]

Each case is simulated, with a known best loss. A run's mark is the share of the way from ignoring
the context to that best which it covers: by log-perplexity, or for a loss that learns only an
order by mean reciprocal rank. The exit status is 1 if any run diverges or misses its case's mark.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import cnce_lite as c
from cnce_lite import Bilinear, Pairs, losses


def pairwise_logistic(scores: np.ndarray, log_expected: np.ndarray) -> losses.LossAndGradient:
    gap = scores[:, 1:] - scores[:, :1]
    loss = np.logaddexp(0, gap)
    slope = np.exp(gap - loss)
    return loss.sum(axis=1), np.column_stack([-slope.sum(axis=1), slope])


SAMPLED: dict[str, Callable[[int], Any]] = {
    "NCE": c.NCE,
    "NegativeSampling": c.NegativeSampling,
    "SampledSoftmax": c.SampledSoftmax,
    "Hinge": lambda k: c.Hinge(k=k),
    "pairwise logistic": lambda k: c.Sampled(pairwise_logistic, k),
}
RANKERS = {"Hinge", "pairwise logistic"}


class Case(NamedTuple):
    pairs: Pairs
    epochs: int
    mark: float = 0.9
    ks: tuple[int, ...] = (1, 5, 25, 100, 1000)
    model: dict[str, Any] = {"dim": 8}
    truth: np.ndarray | None = None  # if None, the context settles the target


def cycle(n_items: int, n_pairs: int, **columns: Any) -> Pairs:
    context = np.arange(n_pairs) % n_items
    return Pairs(context, (context + 1) % n_items, map(str, range(n_items)), **columns)


def zipf(n_items: int, n_pairs: int) -> Pairs:
    context = np.minimum(np.random.default_rng(0).zipf(1.5, n_pairs), n_items) - 1
    return Pairs(context, (context * 7919 + 1) % n_items, map(str, range(n_items)))


def noisy(n_items: int, n_pairs: int, epochs: int, **options: Any) -> Case:
    pairs, truth = c.datasets.synthetic(n_items, n_pairs)
    return Case(pairs, epochs, truth=truth, **options)


HEAVY = np.random.default_rng(0).lognormal(0, 1.5, 1200)
CASES: dict[str, Callable[[], Case]] = {
    "cycle of 3": lambda: Case(cycle(3, 300), 10),
    "cycle of 4": lambda: Case(cycle(4, 240), 50, model={"dim": 4}),
    "cycle of 30": lambda: Case(cycle(30, 900), 30, model={"dim": 32}),
    "zero biases": lambda: Case(cycle(6, 600), 10, model={"dim": 32, "bias": 0}),
    "long vectors": lambda: Case(cycle(6, 600), 5, ks=(1, 25, 100), model={"dim": 512}),
    "normaliser": lambda: Case(cycle(4, 600), 5, model={"dim": 8, "normaliser": True}),
    "heavy weights": lambda: Case(cycle(6, 1200, weight=HEAVY), 10, ks=(1, 25, 100)),
    "large rewards": lambda: Case(cycle(6, 600, reward=np.full(600, 5)), 5, ks=(1, 25, 100)),
    "6 noisy": lambda: noisy(6, 2000, 5, mark=0.8),
    "50 noisy": lambda: noisy(50, 10_000, 3, mark=0.8),
    "long cycle": lambda: Case(cycle(4, 1000), 150, ks=(5, 100)),
    "long noisy": lambda: noisy(20, 4000, 100, mark=0.8, ks=(5, 50)),
    "10,000 items": lambda: Case(zipf(10**4, 10_000), 2),
    "a million items": lambda: Case(zipf(10**6, 10_000), 2, ks=(1, 25, 1000)),
}


def mark(case: Case, model: Any, objective: Any, by_rank: bool) -> float:
    pairs = case.pairs
    test = pairs[:2000]
    if pairs.n_items >= 10**4:  # most contexts are too rare for any setting to learn
        test = pairs[np.bincount(pairs.context)[pairs.context] >= 500][:100]
    counts = np.bincount(pairs.target, minlength=pairs.n_items)
    # Noise never draws an item that is never a target, so no setting could train it.
    offset = objective._offset(pairs)
    offset = np.where(counts > 0, 0 if offset is None else offset, -np.inf)
    found = c.evaluate(model, test, offset=offset)
    blind = np.broadcast_to(counts / counts.sum(), (pairs.n_items,) * 2)

    def quality(table: np.ndarray | None) -> float:
        if table is None:
            return float(by_rank)
        p = table[test.context, test.target]
        if not by_rank:
            return np.log(p).mean()
        rows = (table[i] for i in test.context)
        ranks = [
            (row > q).sum() + ((row == q).sum() + 1) / 2 for row, q in zip(rows, p, strict=True)
        ]
        return (1 / np.array(ranks)).mean()

    reached, worst = found.mrr if by_rank else -np.log(found.perplexity), quality(blind)
    return (reached - worst) / (quality(case.truth) - worst)


def stays_finite(model: Any, pairs: Pairs, objective: Any, **options: Any) -> bool:
    """Train the model, and say whether it got to the end without diverging."""
    try:
        c.fit(model, pairs, objective, **options)
    except ValueError as error:
        if "diverged" not in str(error):
            raise
        return False
    return True


def run(case: Case, name: str, k: int = 1) -> float:
    """The mark of one run with default settings, or NaN if it diverges."""
    pairs, model = case.pairs, Bilinear(case.pairs.n_items, **case.model)
    if name == "LogLikelihood":
        counts = np.bincount(pairs.target, minlength=pairs.n_items)
        model = c.HierarchicalSoftmax(counts, case.model["dim"])
    objective = SAMPLED[name](k) if name in SAMPLED else getattr(c, name)()
    if not stays_finite(model, pairs, objective, epochs=case.epochs, checkpoints=1):
        return np.nan
    return mark(case, model, objective, name in RANKERS)


def grid(case: Case) -> Iterator[tuple[str, list[float]]]:
    if case.pairs.n_items <= 10**4:  # beyond that the full softmax is too slow
        yield from ((name, [run(case, name)]) for name in ("FullSoftmax", "LogLikelihood"))
    yield from ((name, [run(case, name, k) for k in case.ks]) for name in SAMPLED)


if __name__ == "__main__":
    runs = failures = 0
    for title in sys.argv[1:] or CASES:
        case = CASES[title]()
        print(f"{title}: at least {case.mark}, for k = {case.ks}")
        for name, marks in grid(case):
            missed = sum(not found >= case.mark for found in marks)
            runs, failures = runs + len(marks), failures + missed
            print(
                f"  {name:18}", *(f"{m:6.2f}" for m in marks), "MISSED" * (missed > 0), flush=True
            )
    print(f"{runs - failures} of {runs} runs reached their mark")
    sys.exit(failures > 0)
