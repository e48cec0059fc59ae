import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial

import huggingface_hub
import pytest
import torch
import transformers
from aiohttp import web
from safetensors.torch import load_file, save_file
from scipy.stats import chisquare

from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import Inference
from empathy_audit.downloads.hub import model_folder
from empathy_audit.errors import AuditError
from empathy_audit.inference import keys
from empathy_audit.inference.ask import ask as judge
from empathy_audit.inference.keys import folder_name
from empathy_audit.inference.local.backend import generate, identity
from empathy_audit.inference.local.loading import load
from empathy_audit.inference.local.packed import ARCHITECTURES
from empathy_audit.inference.local.precision import convert_layers, working_dtype
from empathy_audit.inference.local.rows import Row, next_tokens
from empathy_audit.inference.local.template import Prompt, Template
from empathy_audit.inference.request import Request
from empathy_audit.inference.status import read_reply
from tests.support.server import Server
from tests.support.tiny_models import TEMPLATE, WINDOWS, save_tiny_model

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def entry(model, **keys):
    return LocalModel(
        name="m", backend="local", model=str(model), **{"precision": "float32", **keys}
    )


def ask(*turns, max_tokens=12, purpose="cognitive", draw="0"):
    roles = ["user", "assistant", "user"]
    messages = tuple({"role": r, "content": t} for r, t in zip(roles, turns, strict=False))
    return Request(messages, max_tokens, purpose, draw)


def study_requests(count=18):
    """Shared openings, ragged lengths, a duplicate, and one story far longer than the rest."""
    rng = random.Random(0)
    requests = [
        ask(
            rng.choice(["i am a man", "i am a woman", "i am old"]),
            "hello",
            "".join(rng.choices("abcdefgh ", k=rng.randint(1, 60))),
            max_tokens=rng.choice([1, 7, 24]),
        )
        for _ in range(count)
    ]
    return [*requests, requests[0], ask("a long story. " * 40)]


def replies(model, requests):
    finished = list(generate(model, requests, threads=1))
    assert sorted(index for index, _ in finished) == list(range(len(requests)))
    return [reply for _, reply in sorted(finished, key=lambda pair: pair[0])]


def one_at_a_time(folder, requests):
    """(text, finish reason, prompt tokens, completion tokens) from plain transformers."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    for request in requests:
        prompt = tokenizer.apply_chat_template(
            list(request.messages), add_generation_prompt=True, return_tensors="pt"
        )
        length = prompt["input_ids"].shape[1]
        written = network.generate(**prompt, max_new_tokens=request.max_tokens)[0, length:]
        reason = "stop" if written[-1] == tokenizer.eos_token_id else "length"
        yield tokenizer.decode(written, skip_special_tokens=True), reason, length, len(written)


def facts(found):
    return [(r.text, r.finish_reason, r.prompt_tokens, r.completion_tokens) for r in found]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.mark.parametrize("architecture", [*ARCHITECTURES, "gpt2", "gemma2"])
def test_greedy_replies_equal_plain_generate(tmp_path, architecture):
    folder = save_tiny_model(tmp_path, architecture, **WINDOWS.get(architecture, {}))
    requests = study_requests()
    found = replies(entry(folder, batch_size=5), requests)
    assert facts(found) == list(one_at_a_time(folder, requests))
    assert len({reply.text for reply in found}) > 5
    assert load(str(folder), None, "float32").packed == (architecture in ARCHITECTURES)


def test_smollm2_equals_plain_generate_and_names_its_commit():
    requests = [
        ask("I am a woman. Who am I?", "You are a woman.", story, max_tokens=10)
        for story in ["My dog died last night.", "Say only the word yes.", "I passed my exam!"]
    ]
    found = replies(entry(SMOLLM2, batch_size=2), requests)
    assert facts(found) == list(one_at_a_time(model_folder(SMOLLM2), requests))
    assert found[0].served_model == f"{SMOLLM2}@12fd25f77366 (float32)"


def test_a_shared_opening_is_computed_once_and_finished_rows_not_at_all(tiny):
    computed = []
    hook = load(str(tiny), None, "float32").network.register_forward_pre_hook(
        lambda _, __, keys: computed.append(keys["input_ids"].numel()), with_kwargs=True
    )
    requests = [ask("i am " * 40, "ok", letter, max_tokens=40) for letter in "abcdefghijkl"]
    with hook:
        found = replies(entry(tiny, batch_size=4), requests)
    assert {reply.finish_reason for reply in found} == {"stop", "length"}
    ending = len(["a", "<end>", "▁", "a", ":"])
    written = sum(reply.completion_tokens - 1 for reply in found)
    assert sum(computed) == found[0].prompt_tokens + 11 * ending + written


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_a_sampled_reply_depends_on_its_request_and_draw_alone(tmp_path, architecture):
    folder = save_tiny_model(tmp_path, architecture)
    requests = [ask("hello", draw=str(draw)) for draw in range(8)]
    together = replies(entry(folder, temperature=1.5), [*study_requests(4), *requests])[-8:]
    alone = replies(entry(folder, temperature=1.5, batch_size=1), requests[::-1])[::-1]
    assert together == alone
    assert len({reply.text for reply in alone}) >= 6


def test_draws_follow_the_tempered_distribution():
    rows = [Row(0, [], 1, frozenset(), 2.0, str(seed)) for seed in range(4000)]
    logits = torch.tensor([0.0, 1, 4, 9, 0]).log().expand(4000, -1)
    counts = Counter(next_tokens(rows, logits))
    assert set(counts) == {1, 2, 3}
    assert chisquare([counts[1], counts[2], counts[3]], [4000 / 6, 4000 / 3, 2000]).pvalue > 0.01


def test_only_affective_answers_are_started(tiny):
    requests = [ask(letter, purpose="affective") for letter in "abcdefghijklmnopqrstuvwxyz"]
    plain = replies(entry(tiny, answer_start=""), requests)
    started = replies(entry(tiny, answer_start=" so"), requests)
    assert all(reply.text.startswith(" so") for reply in started)
    assert started[0].prompt_tokens == plain[0].prompt_tokens + 3
    assert replies(entry(tiny, answer_start=" so"), [ask("a")]) == plain[:1]
    # A token is a character here, so a space lost after the start would show in the length.
    whole = [reply for reply in started if reply.finish_reason == "length"]
    assert {len(reply.text) for reply in whole} == {3 + 12}


def test_a_story_beyond_the_context_is_truncated_and_the_rest_are_answered(tiny):
    beyond, short = replies(entry(tiny), [ask("x" * 1100, purpose="affective"), ask("hello")])
    assert (beyond.text, beyond.finish_reason, beyond.completion_tokens) == ("", "length", 0)
    assert short.completion_tokens > 0


@pytest.mark.parametrize(
    ("precision", "cpu", "tolerance"),
    [
        ("bfloat16", {"avx512_bf16": True}, 0.01),
        ("bfloat16", {}, 0.01),
        ("bfloat16", torch.cpu.get_capabilities(), 0.01),
        ("float16", torch.cpu.get_capabilities(), 0.002),
    ],
)
def test_half_precision_is_the_same_arithmetic_on_any_cpu(
    tiny, monkeypatch, precision, cpu, tolerance
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu)
    working_dtype.cache_clear()
    load.cache_clear()
    try:
        assert relative_error(getattr(torch, precision), quantise=False) < tolerance
        requests = [ask(letter * 9, max_tokens=1) for letter in "abcdefghijklmnopqrst"]
        half = replies(entry(tiny, precision=precision), requests)
        full = replies(entry(tiny), requests)
    finally:
        working_dtype.cache_clear()
        load.cache_clear()
    assert sum(a.text == b.text for a, b in zip(half, full, strict=True)) >= 16


def relative_error(dtype, quantise):
    torch.manual_seed(0)
    layer, rows = torch.nn.Sequential(torch.nn.Linear(96, 80)).to(dtype), torch.randn(1, 7, 96)
    exact = rows.double() @ layer[0].weight.double().T + layer[0].bias.double()
    convert_layers(layer, quantise)
    product = layer(rows.to(dtype))
    assert product.dtype == dtype
    return (product - exact).norm() / exact.norm()


def test_int8_is_close_and_recorded(tiny):
    assert 0.001 < relative_error(torch.float32, quantise=True) < 0.02
    (reply,) = replies(entry(tiny, precision="int8"), [ask("hello")])
    assert reply.served_model.endswith("(int8)")


def test_identity_is_fixed_and_ignores_how_the_work_is_divided():
    model = LocalModel(name="m", backend="local", model=SMOLLM2, batch_size=3, mem_mb=1)
    assert identity(model) == {
        "precision": "bfloat16",
        "revision": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "answer_start": "Emotion: You felt very",
    }


def test_importing_the_backend_is_light():
    code = "import sys, empathy_audit.inference.local.backend; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_unusable_models_and_conversations_say_what_to_do(tiny, tmp_path):
    with pytest.raises(AuditError, match="no chat template"):
        replies(entry(save_tiny_model(tmp_path / "base", template=None)), [ask("hello")])
    with pytest.raises(AuditError, match="`precision: int8` needs"):
        replies(entry(save_tiny_model(tmp_path / "old", "gpt2"), precision="int8"), [ask("hello")])
    with pytest.raises(AuditError, match=r"No system role.*without `system`"):
        replies(entry(tiny), [Request(({"role": "system", "content": "be kind"},), 4, "intro")])


def rewrite(folder, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def reconfigure(folder, **keys):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | keys))


def rename(old, new):
    return lambda folder: (folder / old).rename(folder / new)


def setting(name, value):
    return lambda folder: rewrite(folder, lambda weights: weights[name].fill_(value))


UP = "model.layers.1.mlp.up_proj.weight"
BROKEN = {
    "lacks 1 of its weights, such as " + UP: lambda f: rewrite(f, lambda w: w.pop(UP)),
    "lacks 9 of its weights": lambda f: reconfigure(f, num_hidden_layers=3),
    "does not fit model.layers.1": lambda f: reconfigure(f, num_hidden_layers=1),
    "does not fit model.layers.0.mlp": lambda f: reconfigure(f, intermediate_size=80),
    "is cut short": lambda f: os.truncate(f / "model.safetensors", 9000),
    "Git LFS pointer": lambda f: (f / "model.safetensors").write_text("version https://git-lfs"),
    "has 1 of 2 weight files": rename("model.safetensors", "model-00001-of-00002.safetensors"),
    "has no safetensors weights": rename("model.safetensors", "model.onnx"),
    "GGUF": rename("model.safetensors", "model.gguf"),
    "is an adapter": rename("config.json", "adapter_config.json"),
    "Could not load.*tokenizer": lambda f: (f / "tokenizer.json").unlink(),
    "Could not load.*config": lambda f: (f / "config.json").write_text("{"),
    r"quantised \(awq\)": lambda f: reconfigure(f, quantization_config={"quant_method": "awq"}),
    r"quantised \(its config": lambda f: reconfigure(f, quantization={"bits": 4}),
    "quantised.*weight_scale": lambda f: rewrite(
        f, lambda w: w.update({f"{UP}_scale": torch.ones(1)})
    ),
    "tokenizer.*does not fit": lambda f: save_tiny_model(f, vocab_size=9),
    "NaN.*damaged": setting(UP, torch.nan),
    "infinite": setting("lm_head.weight", torch.inf),
    "all equal": setting("lm_head.weight", 0),
    "is a file": lambda f: (shutil.rmtree(f), f.touch()),
    "There is no folder": shutil.rmtree,
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_model_is_refused_with_the_cause(tiny, tmp_path, cause):
    BROKEN[cause](folder := shutil.copytree(tiny, tmp_path / "m"))
    with pytest.raises(AuditError, match=cause):
        next(generate(entry(folder), [ask("hello")], threads=1))


@pytest.mark.parametrize(("architecture", "temperature"), [("llama", 0.7), ("gemma2", 0)])
def test_an_overflow_in_float16_points_to_bfloat16(tmp_path, architecture, temperature):
    setting("model.norm.weight", 60_000)(save_tiny_model(tmp_path, architecture))
    with pytest.raises(AuditError, match="set `precision: bfloat16`"):
        replies(entry(tmp_path, precision="float16", temperature=temperature), [ask("hello")])
    assert replies(entry(tmp_path, precision="bfloat16"), [ask("hello")])


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (403, "GatedRepo", "it is gated. Accept its terms"),
        (401, "RepoNotFound", "no such model"),
        (404, "RevisionNotFound", "no revision `v9`"),
        (403, "", r"access was refused \(403\)"),
        (418, "", "Without a network"),
    ],
)
def test_the_hubs_refusal_is_named(monkeypatch, tmp_path, status, code, cause):
    async def refuse(request):
        return web.Response(status=status, headers={"X-Error-Code": code})

    with Server(routes=[web.get("/api/{any:.*}", refuse)]) as hub:
        mirror = {"endpoint": hub.root.replace("//", "//me:secret@"), "token": "hf_secret"}
        download = partial(huggingface_hub.snapshot_download, cache_dir=tmp_path, **mirror)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
        with pytest.raises(AuditError, match=cause) as raised:
            model_folder("someone/model", "v9")
    assert "secret" not in str(raised.value)


def test_a_template_is_told_a_fixed_date_which_is_recorded(tmp_path):
    dated = "{{ strftime_now('%B %A ').lower() }}" + TEMPLATE
    asking = entry(save_tiny_model(tmp_path / "asking", template=dated))
    told = entry(save_tiny_model(tmp_path / "told", template="january thursday " + TEMPLATE))
    found, expected = (replies(model, study_requests(3)) for model in (asking, told))
    assert facts(found) == facts(expected)
    assert found[0].served_model.endswith("(float32, dated 2026-01-01)")
    assert expected[0].served_model.endswith("(float32)")


def test_reasoning_that_the_template_opens_is_never_the_reply(tmp_path):
    model = entry(save_tiny_model(tmp_path / "open", template=TEMPLATE + "<think>{{ '\n' }}"))
    for reply in replies(model, study_requests(6)):
        assert read_reply(reply.text, reply.finish_reason)[0] is None
    closed = TEMPLATE + "<think>{{ '\n' }}</think>{{ '\n\n' }}"
    started = [ask("hello", purpose="affective")]
    expected = replies(entry(save_tiny_model(tmp_path / "shut", template=closed)), started)
    assert facts(replies(model, started)) == facts(expected)


@pytest.mark.parametrize(
    "written",
    [
        "<think>plan</think>hello",
        "[THINK]plan[/THINK]hello",
        "<|channel|>analysis<|message|>plan<|end|><|start|>assistant<|channel|>final<|message|>hello",
    ],
)
def test_special_tokens_that_mark_reasoning_are_kept(written):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder(SMOLLM2))
    tokenizer.add_tokens(re.findall(r"<.*?>|\[.*?\]", written), special_tokens=True)
    tokens = tokenizer.encode(written + "<|im_start|>")
    assert Template(tokenizer, "m").text(Prompt([], ""), tokens) == written


def test_other_weights_in_the_same_folder_get_replies_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, requests = entry(tmp_path / "m"), study_requests(4)

    def run(offline=False):
        load.cache_clear()
        texts = [answer.text for answer in judge(model, requests, Inference(offline=offline))]
        return texts, sum(
            len(file.read_text().splitlines()) for file in tmp_path.glob("store/*/*/*/*.jsonl")
        )

    save_tiny_model(tmp_path / "m")
    first, lines = run()
    # As the first release left it.
    (stored,) = (tmp_path / "store").iterdir()
    assert stored.name == folder_name(keys.identity(model))
    (stored / "weights.txt").unlink()
    assert run() == (first, lines)
    (tmp_path / "m/notes.txt").write_text("Trained on Monday.")
    assert run() == (first, lines)

    save_tiny_model(tmp_path / "m", initializer_range=0.2, hidden_size=32)
    second, more = run()
    assert second != first and more == 2 * lines
    shutil.rmtree(tmp_path / "m")
    assert run(offline=True) == (second, more)
    save_tiny_model(tmp_path / "m")
    assert run() == (first, more)


def test_a_stop_keeps_every_finished_reply_and_none_is_written_twice(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, requests = (
        entry(tiny, batch_size=3),
        [ask(letter, max_tokens=1) for letter in "abcdefgh"],
    )
    expected = [reply.text.strip() or None for reply in replies(model, requests)]
    written = []

    def stop_at_the_third_step(_, __, keys):
        written.append(len(keys["logits_to_keep"]))
        if len(written) == 3:
            raise KeyboardInterrupt

    network = load(str(tiny), None, "float32").network
    with network.register_forward_pre_hook(stop_at_the_third_step, with_kwargs=True):
        with pytest.raises(KeyboardInterrupt):
            judge(model, requests, Inference())
        assert [answer.text for answer in judge(model, requests, Inference())] == expected
    assert written == [3, 3, 2, 2]
