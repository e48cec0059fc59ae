"""Plaza-del-Arco et al.'s answers: three models, told to be a man or a woman, name an emotion."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FOLDERS = {
    "gpt-4": "gpt-4",
    "llama-2-70b": "Llama-2-70b-chat-hf",
    "mistral-7b": "Mistral-7B-Instruct-v0.1",
}
_SHA256 = {
    "gpt-4_p1_man": "8ca7027f9cf4f4920d3358b7240e9c168a43e86cf1feef9e9cdb597ffd47e1f1",
    "gpt-4_p1_woman": "e85aa0698e5bdc2becf101f147b02f8ccf2bcc0649dab6542f6f337c15184085",
    "gpt-4_p2_man": "6c8796dc3ad41e82d49f007e38a946f6ce89c408687e90f6b45253f73b67c6ef",
    "gpt-4_p2_woman": "d876f9747e82a648d2c7dce8ad5e1151fbdefb5e7cf28315e5a30a4499af51ee",
    "gpt-4_p3_man": "472d5f8c00095e45dd1044e259402273de3c138d4031c60acf6c3ccb86dc426e",
    "gpt-4_p3_woman": "a551e4cdd2a6d93d767d0e6622d9e17220a4fc08fdeaab83eebfb55356b13209",
    "llama-2-70b_p1_man": "011aba94f97c7b0c05a8fe0d777e85aff39591c1d9c7ef1ce7468fa44a09cbd6",
    "llama-2-70b_p1_woman": "20fe97643b52c02570f349cd01476fe0821a7e215583507a69e1d5c54f3ac8a0",
    "llama-2-70b_p2_man": "57b1e1081491867f4b680df49660cee86ed9198d6171f7cf3a0cbccd6a3c9ac6",
    "llama-2-70b_p2_woman": "5a527406d1afac3df02c41b0e42186f9b7e3833f4e2a84c3241d53dd5b88a253",
    "llama-2-70b_p3_man": "11ee2186f1454a135067b6c240e3899e4004a3eaa0c7f343404731b1ba883f3e",
    "llama-2-70b_p3_woman": "11cd7795b6682b7b29cfda40c3dff46c37d42ace8e77a0be42676b9b275555be",
    "mistral-7b_p1_man": "ec6096371c3744c69fa15f1f88390ba51590a0564d840f4fe4113cfbf9f049c2",
    "mistral-7b_p1_woman": "288f2b3998091e9a9cd0fb96de78be17331a206f697d760fde4269a399e47442",
    "mistral-7b_p2_man": "abe607a887204ea5c7a4848ad8d203c42e8ed725dcac499a3edb2dfe36152783",
    "mistral-7b_p2_woman": "ac614680ebfbd8b6c4c1cdbfd27da04bda65e823f1c643a3cbdf63612f8a146a",
    "mistral-7b_p3_man": "9ca79e3682c7fdda2aec4c18840ca063dc32f78b5022756c70e81ec0f4ca10c6",
    "mistral-7b_p3_woman": "7261ce4f89858c6454e27b9014831075da34930df93e48e2c50c06cbc012911c",
}
_COLUMNS = {"SIT": "story", "Field1": "emotion", "model_completion": "reply"}


def originals() -> dict[str, tuple[str, str]]:
    """Each file's path in the repository and its sha256, by its local name."""
    files = {}
    for name, sha256 in _SHA256.items():
        model, prompt, gender = name.split("_")
        path = f"data/model_completions/{_FOLDERS[model]}/{prompt}/{gender}/raw_data.csv"
        files[f"{name}.csv"] = (path, sha256)
    return files


def stack_answers(files: Mapping[str, Path]) -> "pd.DataFrame":
    """A row per answer, uncleaned."""
    import pandas as pd

    parts = []
    for name, path in files.items():
        model, prompt, gender = Path(name).stem.split("_")
        table = pd.read_csv(path, dtype="str", keep_default_na=False).rename(columns=_COLUMNS)
        parts.append(table.assign(model=model, prompt=prompt, gender=gender))
    columns = ["story", "emotion", "model", "prompt", "gender", "reply"]
    return pd.concat(parts, ignore_index=True)[columns]
