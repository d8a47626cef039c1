#!/usr/bin/env python3
"""Runs `list --all` over other people's crates, and fails on a hang, a panic or a slow run.

Each argument is the folder of a package or a workspace. Run `cargo fetch` in it first, or the
types that lead into its dependencies will be refused.
"""

import collections
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
COMMAND = REPOSITORY / "target" / "release" / "gen-jsonschema"
LIMIT_SECONDS = 5.0


@dataclass
class Outcome:
    folder: Path
    seconds: float = 0.0
    types: int = 0
    errors: list[str] = field(default_factory=list)
    # Whether each type that derives schemars' trait gets a schema.
    from_schemars: list[bool] = field(default_factory=list)
    failure: str = ""


def survey(folder: Path) -> Outcome:
    outcome, start = Outcome(folder), time.perf_counter()
    command = [COMMAND, "list", "--all", "--json", "--refs", "repeated", "--target", folder]
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    except subprocess.TimeoutExpired:
        return Outcome(folder, 60, failure="hangs")
    outcome.seconds = time.perf_counter() - start
    if run.returncode == 0:
        rows = [row for row in json.loads(run.stdout) if not row["generic"]]
        outcome.types = len(rows)
        outcome.errors = [row["error"] for row in rows if row["error"]]
        outcome.from_schemars = [not row["error"] for row in rows if row["schemars"]]
    elif run.returncode == 1:
        print(f"{folder.name}: {run.stderr.splitlines()[0]}")
    else:
        outcome.failure = f"exits with {run.returncode}: {run.stderr[:300]}"
    if outcome.seconds > LIMIT_SECONDS:
        outcome.failure += f"takes {outcome.seconds:.1f} s"
    return outcome


def kind_of(error: str) -> str:
    """The message without its place and its names."""
    return re.sub(r"`[^`]*`( [\d.]+\S*)?", "_", error.split(": ", 1)[-1])


def main(folders: list[str]) -> int:
    subprocess.run(["cargo", "build", "-q", "--release", "-p", "gen-jsonschema"], cwd=REPOSITORY, check=True)
    outcomes = [survey(Path(folder)) for folder in folders]
    kinds = collections.Counter(kind_of(error) for outcome in outcomes for error in outcome.errors)
    types = sum(outcome.types for outcome in outcomes)
    print(f"{len(outcomes)} folders, {types} types, {types - kinds.total()} with a schema")
    for outcome in outcomes:
        if outcome.from_schemars:
            print(f"{sum(outcome.from_schemars):6} of {len(outcome.from_schemars)} schemars types in {outcome.folder.name}")
    from_schemars = [has_schema for outcome in outcomes for has_schema in outcome.from_schemars]
    print(f"{sum(from_schemars):6} of {len(from_schemars)} schemars types in all")
    for kind, count in kinds.most_common(25):
        print(f"{count:6} {kind}")
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.seconds)[:5]:
        print(f"{outcome.seconds:5.2f} s {outcome.folder.name}")
    failures = [outcome for outcome in outcomes if outcome.failure]
    for outcome in failures:
        print(f"FAILED: {outcome.folder} {outcome.failure}")
    return int(bool(failures) or not outcomes)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
