#!/usr/bin/env python3
"""Runs the generator over the types of published crates, and decodes generated JSON into the real ones.

Arguments pick crates by name. Without any, all are checked.
"""

import json
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKS = Path(__file__).resolve().parent
REPOSITORY = CHECKS.parents[2]
WORK = REPOSITORY / "target" / "corpus"
COPY = WORK / "copy"
COMMAND = REPOSITORY / "target" / "release" / "gen-jsonschema"
MISREADS = ("serde can read", "serde always reads", "serde cannot read", "is also a key")
Row = dict[str, Any]


@dataclass
class Crate:
    name: str
    version: str
    features: list[str]
    # Only the types below this module are looked at.
    module: str = "crate::"
    # The types whose paths match this have code of their own that changes a value, so they are only decoded.
    rewritten: str = "^$"


CRATES = [
    Crate("async-openai", "0.43.0", ["types"], "crate::types::"),
    Crate("rmcp", "3.17.1", ["default", "client", "elicitation"]),
    # Its `Serialize` impl leaves `strict` out of a hosted tool.
    Crate("rig-core", "0.44.0", ["audio", "image"], rewritten="::ResponsesToolDefinition$"),
    # `zero_as_none` reads a count of 0 as `None`.
    Crate("genai", "0.7.2", ["default"], rewritten="::(resp_)?usage::|::RespResponse$"),
]


def run(*command: object, check: bool = True, folder: Path = WORK) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(word) for word in command], cwd=folder, text=True, capture_output=True)
    if check and done.returncode:
        raise SystemExit(done.stderr)
    return done


def write_manifest(crate: Crate, source: str, roots: list[str]) -> None:
    (WORK / "Cargo.toml").write_text(f"""
[workspace]
exclude = ["copy"]
[package]
name = "corpus"
edition = "2024"
metadata.jsonschema = {{ refs = "repeated", roots = {json.dumps(roots)} }}
[dependencies]
subject = {{ package = "{crate.name}", {source}, default-features = false, features = {json.dumps(crate.features)} }}
gen-jsonschema-runtime = {{ path = "{REPOSITORY}/gen-jsonschema-runtime", features = ["testing"] }}
serde = "1"
serde_json = "1"
[profile.dev]
debug = false
incremental = false
""")


def open_up(source: str) -> str:
    """Makes each type public, and has it write every field, so that what is not written was not read."""
    source = re.sub(r"(?m)^(pub\(\w+\) )?(mod \w+( \{|;)|struct|enum)", r"pub \2", source)
    return re.sub(r'(?<=[(,\s])skip_serializing(_if = "[^"]*")?(\s*,|(?=\s*\)))', "", source)


def fetch(crate: Crate) -> None:
    (WORK / "src").mkdir(parents=True, exist_ok=True)
    (WORK / "src" / "main.rs").write_text("fn main() {}")
    write_manifest(crate, f'version = "={crate.version}"', [])
    packages = json.loads(run("cargo", "metadata", "--format-version", "1").stdout)["packages"]
    manifest = next(package["manifest_path"] for package in packages if package["name"] == crate.name)
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(Path(manifest).parent, COPY, copy_function=shutil.copy)
    for path in (COPY / "src").rglob("*.rs"):
        path.write_text(open_up(path.read_text()))
    with (COPY / "Cargo.toml").open("a") as settings:
        settings.write(f'\n[package.metadata.jsonschema]\nrefs = "repeated"\nfeatures = {json.dumps(crate.features)}\n')
        settings.write("[workspace]\n")
    run("cargo", "fetch", folder=COPY)


def survey(crate: Crate) -> list[Row]:
    rows = json.loads(run(COMMAND, "list", "--all", "--json", "--target", COPY).stdout)
    return [row for row in rows if row["path"].startswith(crate.module) and row["deserialized"] and not row["generic"]]


def apply_fix(row: Row) -> None:
    """Does what the help of a type's first error says."""
    error = run(COMMAND, "show", row["path"], "--target", COPY, check=False).stderr.split("\nerror")[0]
    file, line = re.findall(r"--> (\S+?):(\d+)", error)[0]
    if "skip_deserializing" in error:
        attribute = "#[serde(skip_deserializing)]"
    elif "remove or rename" in error:
        line = re.findall(r"(?m)^ *(\d+) \|.*\n.*never hands the tag on", error)[0]
        attribute = "#[serde(skip)]"
    else:
        raise SystemExit(f"no fix is known for:\n{error}")
    lines = (COPY / file).read_text().split("\n")
    lines[int(line) - 1] = f"{attribute} {lines[int(line) - 1]}"
    (COPY / file).write_text("\n".join(lines))


def decode(crate: Crate, rows: list[Row]) -> bool:
    """Commits each schema through the `roots` setting of the harness, which then decodes instances of it."""
    paths = [row["path"].replace("crate", "subject", 1) for row in rows]
    aliases = "".join(f"type T{number} = {path};\n" for number, path in enumerate(paths))
    calls = ""
    for number, path in enumerate(paths):
        is_compared = json.dumps(not re.search(crate.rewritten, path))
        calls += f'check!(T{number}, "{path}", {is_compared}),\n'
    (WORK / "src" / "main.rs").write_text((CHECKS / "corpus_harness.rs").read_text().replace("/* calls */", calls) + aliases)
    shutil.copy(CHECKS.parent / "src" / "instances.rs", WORK / "src")
    write_manifest(crate, 'path = "copy"', [f"crate::T{number}" for number in range(len(rows))])
    run("cargo", "fetch")
    shutil.rmtree(WORK / "jsonschema", ignore_errors=True)
    for arguments, folder in ((["gen"], WORK), (["gen", "--no-changes"], WORK), (["list", "--all"], COPY)):
        start = time.perf_counter()
        run(COMMAND, *arguments, "--target", folder)
        print(f"  {' '.join(arguments)}: {time.perf_counter() - start:.2f} s", flush=True)
    harness = run("cargo", "run", "-q", check=False)
    print(harness.stdout or harness.stderr, end="")
    return harness.returncode == 0


def fix_all(crate: Crate) -> None:
    fixes = 0
    while failing := [row for row in survey(crate) if row["error"]]:
        apply_fix(failing[0])
        fixes += 1
        assert fixes < 50, failing[0]
    run("cargo", "check", "-p", crate.name)
    print(f"  after {fixes} suggested fixes, the crate still compiles and every type has a schema")


def check(crate: Crate) -> bool:
    fetch(crate)
    rows = survey(crate)
    described = [row for row in rows if not row["error"]]
    misread = [row for row in rows if row["error"] and any(words in row["error"] for words in MISREADS)]
    print(f"{crate.name}: {len(described)} of {len(rows)} types have a schema; serde would misread {len(misread)}")
    decodes = decode(crate, described)
    if len(described) + len(misread) == len(rows):
        fix_all(crate)
    return decodes


def main(names: list[str]) -> int:
    run("cargo", "build", "-q", "--release", "-p", "gen-jsonschema", folder=REPOSITORY)
    outcomes = [check(crate) for crate in CRATES if crate.name in names or not names]
    return int(not outcomes or not all(outcomes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
