#!/usr/bin/env python3
"""Runs the generator over async-openai's types, and decodes generated JSON into the real ones."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[3]
WORK = REPOSITORY / "target" / "corpus"
COPY = WORK / "async-openai"
COMMAND = REPOSITORY / "target" / "release" / "gen-jsonschema"
MISREADS = ("serde can read", "serde always reads", "serde cannot read", "is also a key")

MANIFEST = f"""
[workspace]
[package]
name = "corpus"
edition = "2024"
[dependencies]
async-openai = {{ SOURCE, default-features = false, features = ["types"] }}
fastrand = "2"
gen-jsonschema-runtime = {{ path = "{REPOSITORY}/gen-jsonschema-runtime" }}
regex-syntax = "0.8"
serde = "1"
serde_json = "1"
[profile.dev]
debug = false
incremental = false
"""


def run(*command: object, check: bool = True) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], cwd=WORK, check=check, text=True, capture_output=True)


def fetch() -> None:
    """Copies the crate from Cargo's registry. Its modules become public, so that each type can be named."""
    (WORK / "src").mkdir(parents=True, exist_ok=True)
    (WORK / "src" / "main.rs").write_text("fn main() {}")
    (WORK / "Cargo.toml").write_text(MANIFEST.replace("SOURCE", 'version = "=0.43.0"'))
    packages = json.loads(run("cargo", "metadata", "--format-version", "1").stdout)["packages"]
    source = next(Path(package["manifest_path"]).parent for package in packages if package["name"] == "async-openai")
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(source, COPY)
    for path in (COPY / "src" / "types").rglob("*.rs"):
        path.write_text(re.sub(r"(?m)^(pub\(crate\) )?mod (\w+);", r"pub mod \2;", path.read_text()))
    with (COPY / "Cargo.toml").open("a") as manifest:
        manifest.write('\n[package.metadata.jsonschema]\nrefs = "repeated"\n')
    (WORK / "Cargo.toml").write_text(MANIFEST.replace("SOURCE", 'path = "async-openai"'))


def survey() -> list[dict[str, Any]]:
    rows = json.loads(run(COMMAND, "list", "--all", "--json", "--target", COPY).stdout)
    return [row for row in rows if row["path"].startswith("crate::types::") and row["deserialized"] and not row["generic"]]


def apply_fix(row: dict[str, Any]) -> None:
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


def decode(rows: list[dict[str, Any]]) -> None:
    """Commits each schema through the `roots` setting of a second copy, and has the harness decode instances of it."""
    calls = []
    for number, row in enumerate(rows):
        calls.append(f'check::<{row["path"].replace("crate", "async_openai", 1)}>("T{number}", "{row["path"]}"),')
    listing = WORK / "listing"
    shutil.rmtree(listing, ignore_errors=True)
    shutil.copytree(COPY, listing)
    with (listing / "src" / "lib.rs").open("a") as root:
        root.writelines(f'type T{number} = {row["path"]};\n' for number, row in enumerate(rows))
    with (listing / "Cargo.toml").open("a") as manifest:
        manifest.write(f'roots = {json.dumps([f"crate::T{number}" for number in range(len(rows))])}\n')
        manifest.write('[dependencies.gen-jsonschema-runtime]\nversion = "0.1"\n')
    for arguments in (["gen"], ["gen", "--no-changes"], ["list", "--all"], ["show", "CreateChatCompletionRequest"]):
        start = time.perf_counter()
        run(COMMAND, *arguments, "--target", listing if arguments[0] == "gen" else COPY)
        print(f"{' '.join(arguments)}: {time.perf_counter() - start:.2f} s")

    harness = (Path(__file__).parent / "corpus_harness.rs").read_text().replace("/* calls */", "\n".join(calls))
    (WORK / "src" / "main.rs").write_text(harness)
    shutil.copy(Path(__file__).parent.parent / "src" / "instances.rs", WORK / "src")
    subprocess.run(["cargo", "run", "-q"], cwd=WORK, check=True)


def main() -> None:
    subprocess.run(["cargo", "build", "-q", "--release", "-p", "gen-jsonschema"], cwd=REPOSITORY, check=True)
    fetch()
    rows = survey()
    described = [row for row in rows if not row["error"]]
    misread = [row for row in rows if row["error"] and any(words in row["error"] for words in MISREADS)]
    print(f"{len(rows)} types: {len(described)} have a schema, and serde would misread {len(misread)}")
    assert len(described) >= 0.97 * (len(rows) - len(misread))
    decode(described)

    fixes = 0
    while failing := [row for row in survey() if row["error"]]:
        apply_fix(failing[0])
        fixes += 1
        assert fixes < 50, failing[0]
    run("cargo", "check", "-p", "async-openai")
    print(f"after {fixes} suggested fixes, the crate still compiles and every type has a schema")


if __name__ == "__main__":
    main()
