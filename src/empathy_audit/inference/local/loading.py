"""A model and its tokenizer, on the best device there is."""

import re
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError, safe_open

from empathy_audit.config.local_model import Precision
from empathy_audit.downloads.hub import model_folder
from empathy_audit.errors import AuditError
from empathy_audit.inference.local.packed import attend, can_pack
from empathy_audit.inference.local.precision import convert_layers
from empathy_audit.inference.local.template import TODAY, Template

transformers.AttentionInterface.register("empathy_audit", attend)

_SERVE = "serve it (vLLM, llama.cpp, Ollama) and use the `http` backend."
_FETCH = "Copy or download the whole model again."
_SCALES = re.compile(r"\.(weight_scale\w*|SCB|qweight|scales|absmax)$")


class Loaded(NamedTuple):
    network: Any
    template: Template
    name: str
    """The name that the tables record: the model, its commit, its precision and any date in its
    prompt.
    """
    packed: bool
    stops: frozenset[int]
    context: int
    temperature: float
    """The model's own default."""


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@lru_cache(maxsize=1)
def load(model: str, revision: str | None, precision: Precision) -> Loaded:
    folder = model_folder(model, revision)
    quantise = precision == "int8"
    device = "cpu" if quantise else best_device()
    transformers.logging.disable_progress_bar()
    # transformers would log a table of missing weights and carry on. `_check_weights` raises an
    # error instead.
    transformers.logging.set_verbosity_error()
    _check_files(model, folder)
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        _check_config(model, config, quantise)
        tokenizer = _tokenizer(model, folder)
        packed = can_pack(config)
        network, found = transformers.AutoModelForCausalLM.from_pretrained(
            folder,
            dtype="bfloat16" if quantise else precision,
            attn_implementation="empathy_audit" if packed else None,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
        _check_weights(model, config, found)
        network.to(device)
    except AuditError:
        raise
    except torch.OutOfMemoryError:
        raise AuditError(f"`{model}` does not fit on this GPU at {precision}: {_SERVE}") from None
    except Exception as error:  # Each of the formats' parsers has errors of its own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise AuditError(
            f"Could not load `{model}` from {folder}: {cause}\n"
            "`local` takes a causal chat model with safetensors weights and no code of its own. "
            f"If this is one, copy or download it again. Otherwise {_SERVE}"
        ) from None
    if packed and device == "cpu":
        convert_layers(network, quantise)

    defaults = network.generation_config
    # Drop the model's own penalties and cut-offs. They would not be recorded, and only the padded
    # path would apply them.
    network.generation_config = transformers.GenerationConfig()
    ends = defaults.eos_token_id
    stops = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
    commit = "" if Path(model).expanduser().is_dir() else f"@{folder.name[:12]}"
    template = Template(tokenizer, model)
    date = f", dated {TODAY:%Y-%m-%d}" if template.dated else ""
    return Loaded(
        network=network,
        template=template,
        name=f"{model}{commit} ({precision}{date})",
        packed=packed,
        stops=frozenset(stops),
        context=getattr(config.get_text_config(), "max_position_embeddings", None) or sys.maxsize,
        temperature=(defaults.temperature or 1.0) if defaults.do_sample else 0.0,
    )


def _check_files(model: str, folder: Path) -> None:
    weights = [*folder.glob("*.safetensors")]
    if (folder / "adapter_config.json").exists() and not (folder / "config.json").exists():
        raise AuditError(
            f"`{model}` is an adapter, without the weights of its base model: merge the two "
            f"(peft's `merge_and_unload`), or {_SERVE}"
        )
    if not weights and (any(folder.glob("*.gguf")) or "gguf" in Path(model).name.lower()):
        raise AuditError(f"`{model}` is a quantised GGUF model, which `local` cannot run: {_SERVE}")
    if not weights and not any(folder.glob("pytorch_model*.bin")):
        raise AuditError(
            f"`{model}` is incomplete: it has no safetensors weights. If they are in a subfolder, "
            f"name that. If it is published in another format, {_SERVE}"
        )
    for file in weights:
        try:
            safe_open(file, "pt")
        except (OSError, SafetensorError) as error:
            raise AuditError(
                f"`{model}` is incomplete: {file} is cut short, damaged or only a Git LFS pointer "
                f"({error}). {_FETCH}"
            ) from None
        first, sharded, total = file.stem.rpartition("-of-")
        found = len([*folder.glob(f"{first.rpartition('-')[0]}-*-of-{total}.safetensors")])
        if sharded and total.isdigit() and found < int(total):
            raise AuditError(
                f"`{model}` is incomplete: it has {found} of {int(total)} weight files. {_FETCH}"
            )


def _check_config(model: str, config: Any, quantise: bool) -> None:
    for part in (config, config.get_text_config()):
        if how := getattr(part, "quantization_config", None) or getattr(part, "quantization", None):
            raise _quantised(model, how.get("quant_method") or "its config.json says so")
    if quantise and not can_pack(config):
        raise AuditError(
            "`precision: int8` needs an architecture listed in docs/reference/models.md "
            f"(`{model}` is {config.model_type}): use `bfloat16`."
        )


def _quantised(model: str, sign: str) -> AuditError:
    return AuditError(
        f"`{model}` is quantised ({sign}), and `local` runs only plain weights. Name the model "
        f"that it was made from, or {_SERVE}"
    )


def _tokenizer(model: str, folder: Path) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    # Without its files, some tokenizers load with an empty vocabulary.
    if "hello" not in tokenizer.decode(tokenizer.encode("hello")):
        raise AuditError(f"`{model}` is incomplete: its tokenizer has no vocabulary. {_FETCH}")
    if not tokenizer.chat_template:
        raise AuditError(
            f"`{model}` has no chat template: choose its instruction-tuned version, whose id "
            "often ends in `-Instruct`."
        )
    return tokenizer


def _check_weights(model: str, config: Any, found: dict[str, Any]) -> None:
    """Refuse incomplete weights: transformers would fill missing ones at random, and ignore extra
    ones.
    """
    spare = sorted(found["unexpected_keys"])
    if scales := [name for name in spare if _SCALES.search(name)]:
        raise _quantised(model, f"it has {scales[0]}")
    if missing := sorted(found["missing_keys"]):
        raise AuditError(
            f"`{model}` is incomplete: it lacks {len(missing):,} of its weights, such as "
            f"{missing[0]}. {_FETCH}"
        )
    misfits = sorted(name for name, *_ in found["mismatched_keys"])
    # Some checkpoints end with one more layer, which only speculative decoding uses.
    if not getattr(config, "num_nextn_predict_layers", 0):
        misfits += [name for name in spare if re.match(r"model\.layers\.\d+\.mlp\.", name)]
    if misfits:
        raise AuditError(f"The config.json of `{model}` does not fit {misfits[0]}. {_FETCH}")
