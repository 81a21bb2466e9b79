"""Counts over time, laid out for a bar chart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

MOST_DAYS = 60  # a longer history is counted by the week
MOST_BARS = 104
LEAST_BARS = 7
MOST_LABELS = 5


@dataclass
class Bar:
    start: date
    counts: Counter[str]
    labelled: bool


@dataclass
class Timeline:
    unit: str
    bars: list[Bar]
    ticks: list[int]  # on the vertical axis, from 0 to its top
    left_out: int  # events from before the first bar


def lay_out(events: Sequence[tuple[str, str]], until: str) -> Timeline | None:
    """Events, each a time and a kind, in bars of a day or a week that run on to `until`."""
    dated = [(day, kind) for at, kind in events if (day := _day(at))]
    if not dated:
        return None
    first, last = min(dated)[0], max(max(dated)[0], _day(until) or date.min)
    unit, step = ("day", timedelta(1)) if (last - first).days < MOST_DAYS else ("week", timedelta(7))
    last -= timedelta(last.weekday() if unit == "week" else 0)
    size = min(max(1 - (first - last) // step, LEAST_BARS), MOST_BARS)
    start, every = last - (size - 1) * step, ceil(size / MOST_LABELS)
    bars = [Bar(start + n * step, Counter(), labelled=n % every == every // 2) for n in range(size)]
    for day, kind in dated:
        if day >= start:
            bars[(day - start) // step].counts[kind] += 1
    return Timeline(unit, bars, _ticks(max(bar.counts.total() for bar in bars)), sum(day < start for day, _ in dated))


def _day(at: str) -> date | None:
    try:
        return date.fromisoformat(at[:10])
    except ValueError:
        return None


def _ticks(most: int) -> list[int]:
    """At most five round steps that reach `most`."""
    step = next(size * 10**power for power in range(12) for size in (1, 2, 5) if size * 10**power * 5 >= most)
    return list(range(0, max(most, 1) + step, step))
