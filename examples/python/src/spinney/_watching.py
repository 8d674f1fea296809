"""What hears of training as it goes: the progress bar, `keep_going` and the callbacks."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

KeepGoing: TypeAlias = Callable[[float], bool | None] | None
Measures: TypeAlias = list[dict[str, float]]

_SECONDS_BEFORE_THE_BAR = 2


class Round(NamedTuple):
    """What a callback is given. `metrics` has the latest values for each validation set."""

    done: int
    wanted: int
    metrics: Measures


@dataclass(frozen=True)
class early_stopping:
    """Among `callbacks`, this gives `patience` and `min_change`, as LightGBM's helper does.

    Stopping follows the first metric, on the last set that is not the training set.
    """

    stopping_rounds: int
    first_metric_only: bool = False
    verbose: bool = False
    min_delta: float | None = None


@dataclass(frozen=True)
class log_evaluation:
    """A callback that prints the metrics to standard error, every `period` rounds."""

    period: int = 1

    def __call__(self, now: Round) -> None:
        if self.period > 0 and now.done % self.period == 0 and now.metrics:
            sets = "; ".join(map(_text_of, now.metrics))
            print(f"round {now.done}: {sets}", file=sys.stderr)


def _text_of(measures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.6g}" for name, value in measures.items())


class Listener:
    """The binding's `Watch` calls this: at every step if `hears_all`, or else now and then."""

    def __init__(
        self,
        verbose: bool | int | None,
        keep_going: KeepGoing = None,
        callbacks: Sequence[Callable[[Round], bool | None]] = (),
    ) -> None:
        for callback in callbacks:
            is_foreign = type(callback).__module__.startswith(("lightgbm.", "xgboost."))
            if is_foreign or not callable(callback):
                raise ValueError(
                    f"option callbacks holds {callback!r}; it takes spinney.early_stopping, "
                    "spinney.log_evaluation, and functions of a spinney.Round"
                )
        self._keep_going, self._callbacks = keep_going, callbacks
        self._is_verbose = verbose is not None and verbose > 0
        self._may_show = self._is_verbose or (verbose is None and _is_watched())
        self._start = time.monotonic()
        self._bar: Any = None
        self.hears_all = keep_going is not None or bool(callbacks) or self._is_verbose
        # Names the latest value of each of the library's curves.
        self.read: Callable[[list[float]], Measures] = lambda _: []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def at_share(self, share: float) -> bool:
        self._show(round(100 * share), 100, "%", "")
        return self._goes_on(share)

    def after_round(self, done: int, wanted: int, latest: list[float]) -> bool:
        now = Round(done, wanted, self.read(latest))
        self._show(done, wanted, "round", _text_of(now.metrics[-1]) if now.metrics else "")
        stops = [callback(now) for callback in self._callbacks]
        return self._goes_on(done / wanted) and not any(stops)

    def _goes_on(self, share: float) -> bool:
        answer = None if self._keep_going is None else self._keep_going(share)
        return answer is None or bool(answer)

    def _show(self, done: int, total: int, unit: str, note: str) -> None:
        if self._bar is None:
            is_long = time.monotonic() - self._start > _SECONDS_BEFORE_THE_BAR
            if not (self._is_verbose or (self._may_show and is_long)):
                return
            from tqdm.auto import tqdm

            self._bar = tqdm(
                desc="Training", total=total, initial=done, unit=unit, leave=self._is_verbose
            )
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)


def _is_watched() -> bool:
    """Whether a person is likely to see standard error, in a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())
