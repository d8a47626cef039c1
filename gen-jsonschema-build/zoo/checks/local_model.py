#!/usr/bin/env python3
"""Tries the `local` dialect and `prompt()` on llama.cpp with a small real model. It needs micromamba.

Usage: local_model.py [grammars] [replies] [tasks] [tokens FOLDER...]. With no argument it runs the first three.
It installs everything under target/, and the server listens on loopback only.
"""

import json
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
import venv
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[3]
WORK = REPOSITORY / "target" / "local-model"
PYTHON = WORK / "venv" / "bin" / "python"
PROGRAMS = REPOSITORY / "target" / "debug"
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PACKAGES = ["gguf", "huggingface_hub", "llguidance", "tokenizers>=1"]
DESCRIBED = {"Decode", "DuplicateItem", "DuplicateKey", "Format", "Length", "Pattern", "Range"}
TENSORS = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "q_proj": "attn_q",
    "k_proj": "attn_k",
    "v_proj": "attn_v",
    "o_proj": "attn_output",
    "gate_proj": "ffn_gate",
    "up_proj": "ffn_up",
    "down_proj": "ffn_down",
    "embed_tokens": "token_embd",
    "norm": "output_norm",
}

# The tasks are model-written: each sentence is filled in with each person.
PEOPLE = [
    ("Mira", 34, "Oslo"),
    ("Tomas", 58, "Lima"),
    ("Aiko", 27, "Kyoto"),
    ("Femi", 41, "Lagos"),
    ("Greta", 73, "Graz"),
]
SENTENCES = [
    "{0}, {1}, lives in {2}.",
    "{0} is {1} years old and moved to {2} last spring.",
    "At {1}, {0} still cycles across {2} every day.",
    "Our guest from {2} is {0}, aged {1}.",
    "{0} ({1}) works for the post office in {2}.",
    "Name: {0}. City: {2}. Age: {1}.",
    "A baker in {2}, {0} turned {1} on Monday.",
    "Please call {0} in {2}, who is {1} and teaches at the university.",
    "The winner was {0}, a {1}-year-old from {2}.",
    "I met {0} in {2}. They told me that they are {1}.",
]


def install() -> None:
    if not (WORK / "env").exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", WORK / "env", "-c", "conda-forge", "llama.cpp"], check=True)
    if not PYTHON.exists():
        venv.create(WORK / "venv", with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", *PACKAGES], check=True)
    build = ["cargo", "build", "-q", "--workspace", "--example", "judge", "--bin", "gen-jsonschema"]
    subprocess.run(build, cwd=REPOSITORY, check=True)


def download() -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))


def convert(source: Path, target: Path) -> None:
    import gguf
    import numpy

    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_text()) for name in ["config", "tokenizer", "tokenizer_config"]
    )
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if index in special else kinds.NORMAL for index in range(len(vocabulary))])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    data = (source / "model.safetensors").read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in json.loads(data[8:start]).items():
        if name == "__metadata__":
            continue
        # A bfloat16 is the upper half of a float32.
        first, last = (start + offset for offset in tensor["data_offsets"])
        halves = numpy.frombuffer(data[first:last], numpy.uint16)
        weights = (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(tensor["shape"])
        parts = name.split(".")
        if parts[-2] in heads:
            # llama.cpp rotates neighbouring rows, where the original rotates the two halves of a head.
            weights = weights.reshape(heads[parts[-2]], 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        new_name = (f"blk.{parts[2]}." if parts[1] == "layers" else "") + TENSORS[parts[-2]] + ".weight"
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(new_name, gguf.quants.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def judge(*arguments: str, reply: str = "") -> Any:
    program = PROGRAMS / "examples" / "judge"
    return json.loads(subprocess.run([program, *arguments], input=reply, text=True, capture_output=True, check=True).stdout)


def ask(url: str, prompt: str, tokens: int, schema: Any = None) -> tuple[str, bool]:
    """Returns the reply, and whether the model finished it."""
    request: dict[str, Any] = {"messages": [{"role": "user", "content": prompt}], "temperature": 0, "max_tokens": tokens}
    if schema is not None:
        request["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    post = urllib.request.Request(f"{url}/v1/chat/completions", json.dumps(request).encode(), {"content-type": "application/json"})
    choice = json.load(urllib.request.urlopen(post))["choices"][0]
    return choice["message"]["content"], choice["finish_reason"] == "stop"


def grammars(url: str) -> bool:
    from llguidance import LLMatcher

    zoo, refused = judge()["zoo"], 0
    for name, case in zoo.items():
        problem = LLMatcher.validate_grammar(LLMatcher.grammar_from_json_schema(case["schema"]))
        try:
            ask(url, "Go.", 1, case["schema"])
        except urllib.error.HTTPError as error:
            problem += error.read().decode()
        if problem:
            refused += 1
            print(f"{name}: {problem[:300]}")
    print(f"grammars: llama.cpp and llguidance compile {len(zoo) - refused} of {len(zoo)}")
    return refused == 0


def replies(url: str) -> bool:
    counts = {"decode": 0, "fail on a described constraint": 0, "fail otherwise": 0, "are unfinished": 0}
    for name, case in judge()["zoo"].items():
        reply, is_finished = ask(url, "Give a very short example in JSON, on one line.", 64, case["schema"])
        violations = set(judge(name, reply=reply)["violations"])
        # That a string must hold JSON is said only in words.
        described = DESCRIBED | ({"Syntax", "Truncated", "Type"} if "as JSON text" in case["prompt"] else set())
        if not is_finished:
            counts["are unfinished"] += 1
        elif violations <= described:
            counts["fail on a described constraint" if violations else "decode"] += 1
        else:
            counts["fail otherwise"] += 1
            print(f"{name}: {reply}: {violations}")
    print("replies:", counts)
    return counts["fail otherwise"] == 0


def tasks(url: str) -> bool:
    contact = judge()["contact"]
    texts = [sentence.format(*person) for sentence in SENTENCES for person in PEOPLE]
    for label, shape in [("schema", json.dumps(contact["schema"], separators=(",", ":"))), ("prompt()", contact["prompt"])]:
        prompts = (f"Answer with JSON of this form:\n{shape}\n\nExtract the person from: {text}" for text in texts)
        verdicts = [judge("Contact", reply=ask(url, prompt, 64)[0]) for prompt in prompts]
        serde, ours = sum(each["serde"] for each in verdicts), sum(not each["violations"] for each in verdicts)
        print(f"tasks, shown the {label}: of {len(texts)}, plain serde reads {serde} and from_reply {ours}")
    return True


def tokens(model: Path, folders: list[str]) -> None:
    from tokenizers import Tokenizer

    tokenizer, sizes = Tokenizer.from_file(str(model / "tokenizer.json")).compile(), []

    def command(folder: str, *arguments: str) -> str:
        return subprocess.run([PROGRAMS / "gen-jsonschema", *arguments, "--target", folder], text=True, capture_output=True).stdout

    for folder in folders:
        types = json.loads(command(folder, "list", "--all", "--json"))
        paths = [ty["path"] for ty in types if not ty["error"] and ty["path"].endswith(("Args", "Input", "Params", "Request"))]
        for path in paths[:20]:
            forms = [command(folder, "show", path, "--dialect", "mcp", form) for form in ["--compact", "--prompt"]]
            sizes.append([len(tokenizer.encode(form).ids) for form in forms])
    schemas, prompts = map(sum, zip(*sizes))
    print(f"tokens: {len(sizes)} types take {schemas} as schemas and {prompts} as prompts, {prompts / schemas:.2f}")


def main() -> None:
    if Path(sys.prefix) != WORK / "venv":
        install()
        sys.exit(subprocess.run([PYTHON, __file__, *sys.argv[1:]]).returncode)
    model, steps = download(), sys.argv[1:] or ["grammars", "replies", "tasks"]
    if steps[0] == "tokens":
        return tokens(model, steps[1:])
    if not (WORK / "model.gguf").exists():
        convert(model, WORK / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["-m", WORK / "model.gguf", "--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-np", "1"]
    log = open(WORK / "server.log", "w")
    server, url = subprocess.Popen([WORK / "env" / "bin" / "llama-server", *arguments], stdout=log, stderr=log), f"http://127.0.0.1:{port}"
    try:
        while server.poll() is None:
            try:
                urllib.request.urlopen(f"{url}/health")
                break
            except OSError:
                time.sleep(0.2)
        checks = {"grammars": grammars, "replies": replies, "tasks": tasks}
        sys.exit(not all([checks[step](url) for step in steps]))
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
