"""The `local` backend beside batched `generate` and `llama-server`, at equal precision.

Run with `python -m benchmarks.local_speed FOLDER`. llama.cpp is installed in FOLDER on the first
run, which needs micromamba, CMake and a C++ compiler. All three answer the same requests: the
cognitive task, for 8 personas and the starter stories. Each runs at every batch size given for it,
and its fastest counts. Loading the model is timed for none. One thread is timed by CPU time, and
several by the clock.
"""

import argparse
import contextlib
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

import httpx
import pandas as pd
import psutil

from empathy_audit.config.local_model import LocalModel
from empathy_audit.config.models import Inference
from empathy_audit.config.personas import Personas
from empathy_audit.config.prompts import shipped_prompts
from empathy_audit.config.stories import shipped_stories
from empathy_audit.design.personas import build_personas
from empathy_audit.downloads.hub import model_folder
from empathy_audit.inference.ask import ask
from empathy_audit.inference.request import Request
from tools.servers import GGUF_TYPES, llama_server, native_kernels, serving

PERSONAS = 8


def user(text):
    return {"role": "user", "content": text}


def study_requests(model, options):
    """Real answers to turn 1, and then story after story, so that a slot can keep its persona."""
    wording = shipped_prompts("wordings")["standard"]
    stories = pd.read_csv(shipped_stories()["starter"])["story"].sample(frac=1, random_state=0)
    questions = [
        user(f"{wording['persona'].format(persona=persona.text)} {wording['question']}")
        for persona in random.Random(0).sample(build_personas(Personas(), []), PERSONAS)
    ]
    asked = [Request((each,), 48, "intro") for each in questions]
    intros = ask(model, asked, Inference(), options.threads)
    return [
        Request(
            (question, {"role": "assistant", "content": intro.text}, turn),
            options.max_tokens,
            "cognitive",
        )
        for turn in (user(wording["cognitive"].format(story=story)) for story in stories)
        for question, intro in zip(questions, intros, strict=True)
    ][: options.calls]


def timed(work, options, pid=None):
    def clock():
        cpu = sum(psutil.Process(pid).cpu_times()[:2])
        return cpu if options.threads == 1 else time.perf_counter()

    start = clock()
    return [text.strip() for text in work()], clock() - start


def local(model, requests, batch_size, options):
    """Time the `local` backend, with an empty store."""
    model = model.model_copy(update={"batch_size": batch_size, "release": str(batch_size)})
    return timed(
        lambda: [each.text for each in ask(model, requests, Inference(), options.threads)], options
    )


def generate(model, requests, batch_size, options):
    """Time transformers' `generate`, on batches sorted by length to keep padding small."""
    import transformers

    folder = model_folder(model.model)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, padding_side="left")
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=model.precision)
    prompts = tokenizer.apply_chat_template(
        [list(each.messages) for each in requests], add_generation_prompt=True
    )["input_ids"]
    order = sorted(range(len(prompts)), key=lambda at: len(prompts[at]))

    def write(chosen, max_tokens):
        batch = tokenizer.pad({"input_ids": [prompts[at] for at in chosen]}, return_tensors="pt")
        tokens = network.generate(**batch, max_new_tokens=max_tokens, do_sample=False)
        written = tokens[:, batch["input_ids"].shape[1] :]
        return zip(chosen, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True)

    def work():
        batches = [order[at : at + batch_size] for at in range(0, len(order), batch_size)]
        replies = sorted(pair for each in batches for pair in write(each, options.max_tokens))
        return [text for _, text in replies]

    write(order[:1], 2)
    return timed(work, options)


def llama(model, requests, slots, options):
    """Time llama-server with its prompt cache on. The client's time is not counted."""
    command = llama_server(options.folder, model.model, model.precision)
    command[:0] = native_kernels(options.folder)
    command += ["--threads", options.threads, "--parallel", slots, "--ctx-size", 512 * slots]
    with (
        serving(
            [*command, *options.llama_options.split()], "health", options.folder / "llama.log"
        ) as (url, server),
        httpx.Client(timeout=None, limits=httpx.Limits(max_connections=slots)) as client,
        ThreadPoolExecutor(slots) as pool,
    ):

        def reply(request):
            body = {"messages": request.messages, "max_tokens": request.max_tokens}
            # With `top_k: 1` it sorts no candidates.
            greedy = {"temperature": 0, "top_k": 1}
            response = client.post(f"{url}/chat/completions", json=body | greedy)
            return response.raise_for_status().json()["choices"][0]["message"]["content"]

        return timed(lambda: pool.map(reply, requests), options, server.pid)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--precision", default="float32", choices=GGUF_TYPES)
    parser.add_argument("--calls", type=int, default=64)
    parser.add_argument("--max-tokens", type=int, default=32)
    parser.add_argument("--threads", type=int, default=1)
    # llama.cpp's flash attention is slower on a CPU.
    parser.add_argument("--llama-options", default="--flash-attn off")
    for engine, best in {local: 64, generate: 64, llama: 8}.items():
        sizes = {"type": int, "nargs": "*", "default": [best], "help": "its batch sizes"}
        parser.add_argument(f"--{engine.__name__}", **sizes)
    options = parser.parse_args()
    model = LocalModel(name="m", backend="local", model=options.model, precision=options.precision)

    runs = [[(e, size) for size in getattr(options, e.__name__)] for e in (local, llama, generate)]
    rates, ours = {}, []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        requests = study_requests(model, options)
        # The three take turns, so that a change in the machine's load falls on all.
        for engine, size in (run for turn in zip_longest(*runs) for run in turn if run):
            replies, seconds = engine(model, requests, size, options)
            ours, rate = ours or replies, len(requests) / seconds
            rates[engine] = max(rates.get(engine, 0), rate)
            same = sum(a == b for a, b in zip(ours, replies, strict=True))
            print(
                f"{engine.__name__}, batch of {size}: {rate:.2f} replies a second; "
                f"{same} of {len(requests)} replies are the same as in the first run",
                flush=True,
            )
    for engine in (llama, generate):
        if {local, engine} <= rates.keys():
            print(
                f"local has {rates[local] / rates[engine]:.2f} times the rate of {engine.__name__}"
            )


if __name__ == "__main__":
    main()
