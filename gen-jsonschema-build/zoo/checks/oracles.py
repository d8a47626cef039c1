#!/usr/bin/env python3
"""Puts each zoo type's dialects through the vendors' own offline checks. It installs them under target/, and calls no API."""

import copy
import json
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[3]
WORK = REPOSITORY / "target" / "oracles"
PYTHON = WORK / "venv" / "bin" / "python"
PACKAGES = ["openai", "openai-agents", "anthropic", "google-ai-generativelanguage", "google-genai", "jsonschema", "llguidance"]
Schema = dict[str, Any]

JAVASCRIPT = """
const { toStrictJsonSchema } = require("openai/lib/transform");
const schema = JSON.parse(require("fs").readFileSync(0, "utf8"));
require("assert").deepStrictEqual(toStrictJsonSchema(structuredClone(schema)), schema);
"""


def install() -> None:
    subprocess.run(["cargo", "build", "-q", "--release", "-p", "gen-jsonschema"], cwd=REPOSITORY, check=True)
    if not (WORK / "node_modules").exists():
        venv.create(WORK / "venv", with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", *PACKAGES], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", WORK, "openai@7"], check=True)


def command(*arguments: str) -> Any:
    program, zoo = REPOSITORY / "target" / "release" / "gen-jsonschema", Path(__file__).parent.parent
    return json.loads(subprocess.run([program, *arguments, "--target", zoo], check=True, capture_output=True).stdout)


def unchanged(transform: Callable[[Schema], Schema]) -> Callable[[Schema], None]:
    def check(schema: Schema) -> None:
        result = transform(copy.deepcopy(schema))
        assert result == schema, json.dumps(result)

    return check


def as_anthropics_sdk_keeps_it(node: Any) -> Any:
    """Its transform changes two things that the API accepts: it drops `type` beside `enum`, and describes `pattern`."""
    if isinstance(node, list):
        return [as_anthropics_sdk_keeps_it(item) for item in node]
    if not isinstance(node, dict):
        return node
    dropped = {"pattern", "type" if "enum" in node else ""}
    result = {key: value for key, value in node.items() if key not in dropped}
    for key in {"properties", "$defs"} & result.keys():
        result[key] = {name: as_anthropics_sdk_keeps_it(child) for name, child in result[key].items()}
    for key in {"items", "anyOf"} & result.keys():
        result[key] = as_anthropics_sdk_keeps_it(result[key])
    return result


def oracles() -> list[tuple[str, str, Callable[[Schema], object]]]:
    import anthropic
    import jsonschema
    from agents.strict_schema import ensure_strict_json_schema
    from google.ai import generativelanguage_v1beta
    from google.genai import types
    from llguidance import LLMatcher
    from openai.lib._pydantic import _ensure_strict_json_schema

    def javascript(schema: Schema) -> None:
        run = subprocess.run(["node", "-e", JAVASCRIPT], cwd=WORK, input=json.dumps(schema), text=True, capture_output=True)
        assert run.returncode == 0, run.stderr

    def grammar(schema: Schema) -> None:
        problem = LLMatcher.validate_grammar(LLMatcher.grammar_from_json_schema(schema))
        assert not problem, problem

    meta = jsonschema.Draft202012Validator.check_schema
    return [
        ("openai", "openai (JavaScript)", javascript),
        ("openai", "openai (Python)", unchanged(lambda schema: _ensure_strict_json_schema(schema, path=(), root=schema))),
        ("openai", "openai-agents", unchanged(ensure_strict_json_schema)),
        ("anthropic", "anthropic", lambda schema: unchanged(anthropic.transform_schema)(as_anthropics_sdk_keeps_it(schema))),
        ("gemini", "generativelanguage", lambda schema: generativelanguage_v1beta.Schema.from_json(json.dumps(schema))),
        ("gemini", "google-genai", types.Schema.model_validate),
        *[(dialect, "llguidance", grammar) for dialect in ("openai", "anthropic")],
        *[(dialect, "meta-schema", meta) for dialect in ("openai", "anthropic", "gemini-json", "mcp")],
    ]


def main() -> int:
    rows = [row for row in command("list", "--json") if row["dialects"]]
    failures = 0
    for dialect, name, check in oracles():
        paths = [row["path"] for row in rows if dialect in row["dialects"]]
        passed = 0
        for path in paths:
            try:
                check(command("show", path, "--dialect", dialect))
                passed += 1
            except Exception as error:  # Each vendor raises its own.
                print(f"  {path}: {str(error)[:400]}")
        print(f"{dialect}, {name}: {passed} of {len(paths)}")
        failures += len(paths) - passed
    return int(failures > 0)


if __name__ == "__main__":
    if Path(sys.prefix) == PYTHON.parent.parent:
        sys.exit(main())
    install()
    sys.exit(subprocess.run([PYTHON, __file__]).returncode)
