"""Runs entries as whole processes and checks what they leave."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence

from .model import Entry, Work
from .system import OUTPUT, ROOT, SCRATCH, STDOUT, Failure, environment, log

# An entry is repeated only while it has taken less than this for each run asked for.
SECONDS_A_RUN = 2


def run_once(entry: Entry) -> None:
    program, work = entry.program, entry.work
    usage, errors = SCRATCH / "usage", SCRATCH / "stderr"
    # A direct child of Python would report Python's peak memory if its own is lower.
    command = ["time", "--format=%M", f"--output={usage}", *program.command, *entry.arguments]
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    work.reset()
    if program.has_repository:
        program.set_up(work.database)
    env = environment(work.database.env())
    # Otherwise this run's syncs would pay for earlier writes.
    os.sync()
    with STDOUT.open("wb") as stdout, errors.open("wb") as stderr:
        start = time.perf_counter()
        code = subprocess.call(command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        seconds = time.perf_counter() - start
    if code:
        raise Failure(f"exit code {code}\n{errors.read_text(errors='replace')[:2000]}")
    entry.times.append(float(STDOUT.read_text()) if program.prints_engine_time else seconds)
    entry.peak_mib = max(entry.peak_mib, int(usage.read_text()) / 1024)


def check(work: Work, seen: dict[Work, str]) -> None:
    outcome = work.outcome()
    expected = work.expected or seen.setdefault(work, outcome)
    if outcome != expected:
        raise Failure(f"output disagrees\n     got {outcome}\nexpected {expected}")


def measure(entries: Sequence[Entry], runs: int) -> None:
    """Entries take turns, so that a change in the machine's load falls on all of them."""
    seen: dict[Work, str] = {}
    for turn in range(runs):
        for entry in entries:
            if entry.error or sum(entry.times) > SECONDS_A_RUN * runs:
                continue
            try:
                run_once(entry)
                if turn == 0:
                    check(entry.work, seen)
            except (Failure, OSError) as error:
                entry.error = str(error)
                log(f"{entry.label}: {error}")
