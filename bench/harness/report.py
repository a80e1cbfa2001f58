"""Results as Markdown."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from .model import Entry, Table, Target


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, Linux {platform.release()}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def grid(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [heads, ["---", *["--:"] * (len(heads) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n" if rows else ""


def timing(entry: Entry) -> list[str]:
    if entry.error:
        return [entry.label, f"**FAILED**: {entry.error.splitlines()[0]}", "", "", "", ""]
    spread = f"{figure(min(entry.times))} to {figure(max(entry.times))}"
    rate = figure(entry.work.items / entry.seconds)
    return [entry.label, figure(entry.seconds), spread, str(len(entry.times)), rate, figure(entry.peak_mib)]


def verdict(target: Target) -> list[str]:
    measure = target.measure
    value = measure.value(target.subject, target.against)

    def judge(bound: float | None, miss: str) -> str:
        if bound is None:
            return ""
        sign = "≥" if measure.higher_is_better else "≤"
        return f"{sign} {bound:g}{measure.unit}, {'met' if measure.meets(value, bound) else miss}"

    wording = measure.wording.format(target.subject.label, target.against.label)
    return [wording, figure(value) + measure.unit, judge(target.floor, "**MISSED**"), judge(target.goal, "missed")]


def markdown(table: Table) -> str:
    timings = [timing(entry) for entry in table.entries if entry.measured or entry.error]
    verdicts = [verdict(t) for t in table.targets if t.subject.measured and t.against.measured]
    return (
        f"### {table.title}\n\n"
        + grid(["", "Median, s", "Range, s", "Runs", "Items/s", "Peak, MiB"], timings)
        + grid(["", "Measured", "Floor", "Goal"], verdicts)
    )
