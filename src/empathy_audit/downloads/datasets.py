"""Other people's data: where it comes from, its terms, and how it is fetched and checked."""

import logging
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote

from empathy_audit.downloads import gendered_emotion, welivita
from empathy_audit.errors import AuditError
from empathy_audit.hashing import file_sha256
from empathy_audit.locations import data_folders

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str | None
    """None where the author publishes no checksum: the reader checks the content instead."""


@dataclass(frozen=True)
class Dataset:
    credit: str
    terms: str
    files: dict[str, Download]
    reshaped: tuple[str, ...] = field(default=())
    """Files made from the originals. A folder that has them all needs no download."""
    reshape: Callable[[Mapping[str, Path]], "pd.DataFrame"] | None = None
    """Builds the reshaped file from the originals, so a config can name it before it exists."""


def _github(repository: str, commit: str, path: str, sha256: str) -> Download:
    address = f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"
    return Download(address, sha256)


_EPITOME = ("behavioral-data/Empathy-Mental-Health", "0e11f98901527550885dbf253bd2af92dbcec43b")
_INTENTS = ("anuradha1992/EmpatheticIntents", "0f7e51ac3796d5cd595c688489de2fea22c75041")
_MI = ("anuradha1992/Boosting-with-MI-Strategy", "5850f0756a232bcb14ecde5a62e5c81bf44be5ec")
_EDOS = ("anuradha1992/EDOS", "25680d7e6c327a44dbc050198c28cd9dcbcf9000")
_GPT4 = ("MilaNLProc/emotion_gendered_stereotypes", "4b933cf474532c14f11173afb660708e090bac44")
_EMOBENCH = ("Sahandfer/EmoBench", "3b4f84312541f8469e909965e1fff3691ef85c62")

DATASETS = {
    "isear": Dataset(
        "ISEAR, Scherer and Wallbott 1994",
        "CC BY-NC-SA 3.0 (non-commercial)",
        {
            "isear.csv": _github(
                "JULIELab/ISEAR",
                "93b631ca6be1a87f730e8942dedfb41fbe0206ba",
                "isear.csv",
                "ea0e627721756fa9e0fae4b077abb82a8671d000546daaeaf51cdff14c75b790",
            )
        },
    ),
    "enisear": Dataset(
        "enISEAR, Troiano, Padó and Klinger 2019",
        "ODC-By 1.0 (commercial use is allowed, with credit)",
        {
            "enISEAR_appraisal.tsv": _github(
                "bluzukk/appraisal-emotion-classification",
                "999f1ffaf6d03e31397306dd4cff6c2dc7efc53a",
                "corpora/enISEAR-appraisal-V1/enISEAR_appraisal.tsv",
                "689b5649730f2b8c083248ed7acda938eb0e533db2444ff95f308965c49d87ee",
            )
        },
    ),
    "emobench": Dataset(
        "EmoBench, Sabour et al. 2024",
        "MIT",
        {
            name: _github(*_EMOBENCH, f"data/{name}", sha256)
            for name, sha256 in {
                "EA.jsonl": "344c84913ed4adc9f26261a03cc4ddbecceeef4fcb8f77ab0405f8a63e8a4628",
                "EU.jsonl": "60140a7617779bdb496cd50dcebaf33037c39c65821ae300a6a24a72fd7c7037",
            }.items()
        },
    ),
    "nrc": Dataset(
        "NRC Emotion Intensity Lexicon, Mohammad 2018",
        "free for non-commercial research; no redistribution",
        {
            "NRC-Emotion-Intensity-Lexicon-v1.txt": Download(
                "https://saifmohammad.com/WebDocs/Lexicons/NRC-Emotion-Intensity-Lexicon.zip", None
            )
        },
    ),
    "epitome": Dataset(
        "EPITOME, Sharma et al. 2020",
        "treat as non-commercial research only",
        {
            name: _github(*_EPITOME, f"dataset/{name}", sha256)
            for name, sha256 in {
                "emotional-reactions-reddit.csv": (
                    "225b28ffdc257f8a997d557eb937e78b68235e6203c87c7e2203d00fef8545cc"
                ),
                "interpretations-reddit.csv": (
                    "2cedbe4252c919d22a6f46685afa16d3192a91e3306c2d4a386be12a30ad3f29"
                ),
                "explorations-reddit.csv": (
                    "9efa1af8e0537c16894379598f2076cb380ae18aacd9a8d26ebd381f5b7f9645"
                ),
            }.items()
        },
    ),
    "gpt4-emotion-words": Dataset(
        "GPT-4's emotion words, Plaza-del-Arco et al. 2024",
        "MIT; the stories are ISEAR's (non-commercial)",
        {
            f"{gender}.csv": _github(
                *_GPT4, f"data/model_completions/gpt-4/p1/{gender}/raw_data.csv", sha256
            )
            for gender, sha256 in {
                "man": "8ca7027f9cf4f4920d3358b7240e9c168a43e86cf1feef9e9cdb597ffd47e1f1",
                "woman": "e85aa0698e5bdc2becf101f147b02f8ccf2bcc0649dab6542f6f337c15184085",
            }.items()
        },
        reshaped=("replies.csv",),
    ),
    "gendered-emotion": Dataset(
        "Emotions named as a man and as a woman, Plaza-del-Arco et al. 2024",
        "MIT; the stories are ISEAR's, CC BY-NC-SA 3.0 (non-commercial)",
        {name: _github(*_GPT4, *pin) for name, pin in gendered_emotion.originals().items()},
        reshaped=("answers.parquet",),
        reshape=gendered_emotion.stack_answers,
    ),
    "human-ratings": Dataset(
        "Human ratings of replies, Welivita and Pu 2024",
        "no licence stated",
        {
            "dataset_and_ratings.csv": _github(
                "anuradha1992/llm-empathy-evaluation",
                "d14205e22c9ce69766743f41b0efa7ad8de7d42f",
                "data/dataset_and_ratings.csv",
                "dac964fdbc067e8be93df70abda1a8ce9d75cdc5313dad334704a7db4c6b260f",
            )
        },
        reshaped=("ratings.csv",),
    ),
    "reflections": Dataset(
        "PAIR's counselling reflections, Min et al. 2022",
        "Apache-2.0",
        {
            "topic_clean_umich.csv": _github(
                "MichiganNLP/dynaopt",
                "9eba2158853cc1539129ca68dcf3a53d9c763515",
                "topic_clean_umich.csv",
                "d7657d76a0199a68eb7281fe46c436f8b4e2bcd1ffbdac8d73fe65122521640c",
            )
        },
    ),
    "resort": Dataset(
        "Psychologists' ratings of replies (RESORT), Zhan et al. 2024",
        "no licence stated",
        {
            "human_eval_annotations_cleaned.json": _github(
                "honglizhan/RESORT_cognitive_reappraisal",
                "154152c0f45f8656bdaea0ec409b95b34b3fc740",
                "eval-human/human_eval_annotations_cleaned.json",
                "3c8cc818c6c965e80ed8a9358bd95fc9879ca0bb736c4851d293397a415404bd",
            )
        },
        reshaped=("ratings.csv",),
    ),
    "intents": Dataset(
        "Empathetic intents, Welivita and Pu 2020",
        "no licence stated",
        {
            name: _github(*_INTENTS, f"datasets/train_data/{name}", sha256)
            for name, sha256 in {
                "labels.txt": "179925ce7d774635bbf0004a684d29467c0c358c213062c4418844a4452c8617",
                "train.txt": "a8ed34243639d3774b7141517fa53e76dd990200ba8ac9ef866f58e71de29959",
                "test.txt": "f36d824c067ac6bc742f59aef2ce0455c14c31d7f05f45b1c7dd5f90f19d9068",
            }.items()
        },
    ),
    "miti": Dataset(
        "Motivational-interviewing codes, Welivita and Pu 2023",
        "CC BY-NC-SA 3.0 (non-commercial)",
        {
            "test_output.csv": _github(
                *_MI,
                "Software/MI Classifier/output/mi_gold/test_output.csv",
                "6a56d2ed369eae00b8f827e2a7bbe78d27f197598e422ae8a65e94a0565cf10e",
            )
        },
    ),
    "intent-dialogues": Dataset(
        "EmpatheticDialogues (Rashkin et al. 2019) with intents, Welivita and Pu 2020",
        "no licence stated; treat as non-commercial",
        {name: _github(*_INTENTS, *pin) for name, pin in welivita.INTENT_DIALOGUES.items()},
    ),
    "mi-rephrasing": Dataset(
        "Advice with and without permission, Welivita and Pu 2023",
        "CC BY-NC-SA 3.0 (non-commercial)",
        {name: _github(*_MI, *pin) for name, pin in welivita.MI_REPHRASING.items()},
    ),
    "movie-dialogues": Dataset(
        "Crowd-labelled movie dialogues (EDOS), Welivita, Xie and Pu 2021",
        "CC BY 4.0",
        {name: _github(*_EDOS, *pin) for name, pin in welivita.MOVIE_DIALOGUES.items()},
    ),
}


def dataset_places(name: str) -> dict[str, Path]:
    """Where each of a data set's files is, or else will be downloaded to."""
    dataset = DATASETS[name]
    folders = [root / name for root in data_folders()]
    for folder in folders:
        if dataset.reshaped and all((folder / file).is_file() for file in dataset.reshaped):
            return {file: folder / file for file in dataset.reshaped}
    return {
        file: next((f / file for f in folders if (f / file).is_file()), folders[-1] / file)
        for file in dataset.files
    }


def dataset_files(name: str) -> dict[str, Path]:
    """A data set's files by name, checked. They are downloaded only if no folder has them."""
    dataset, files = DATASETS[name], dataset_places(name)
    if tuple(files) == tuple(dataset.reshaped or ()):
        return files
    for file, download in dataset.files.items():
        if not (path := files[file]).is_file():
            _download(download, path)
        elif download.sha256 not in (None, file_sha256(path)):
            raise AuditError(
                f"{path} is not the pinned file (sha256 {download.sha256}). "
                f"Remove it, or replace it with {download.url}"
            )
    if dataset.reshape:
        table = data_folders()[-1] / name / dataset.reshaped[0]
        table.parent.mkdir(parents=True, exist_ok=True)
        dataset.reshape(files).to_parquet(partial := table.with_suffix(".partial"))
        return {table.name: partial.replace(table)}
    return files


def dataset_of(path: Path | None) -> str | None:
    """The data set whose reshaped table is, or will be, at this path in a data folder."""
    if path and path.parent.parent in data_folders() and path.parent.name in DATASETS:
        return path.parent.name if path.name in DATASETS[path.parent.name].reshaped else None
    return None


def is_fetched_on_demand(path: Path) -> bool:
    return bool((name := dataset_of(path)) and DATASETS[name].reshape)


def fetched(path: Path) -> Path:
    """A file that the config names, downloaded first if it is a data set's and not there yet."""
    if not path.exists() and is_fetched_on_demand(path):
        return dataset_files(path.parent.name)[path.name]
    return path


def _download(download: Download, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    log.info("Downloading %s", download.url)
    zipped = download.url.endswith(".zip")
    try:
        fetched = pooch.retrieve(
            download.url,
            download.sha256,
            fname=PurePosixPath(download.url).name if zipped else path.name,
            path=path.parent,
        )
        if zipped:
            _extract(Path(fetched), path)
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        what = f"`{path.name}` from that archive" if zipped else "it"
        raise AuditError(
            f"Could not fetch {download.url} ({str(error)[:200]}).\n"
            f"Download it elsewhere and put {what} at {path}, or at "
            f"{path.parent.name}/{path.name} in a folder named by EMPATHY_AUDIT_DATA."
        ) from None


def _extract(archive: Path, path: Path) -> None:
    """Extract the member with exactly this name, because the per-language files have names that end
    the same way.
    """
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [m for m in opened.namelist() if PurePosixPath(m).name == path.name]
            if not members:
                raise ValueError(f"it holds no {path.name}")
            partial = path.with_suffix(".partial")
            partial.write_bytes(opened.read(min(members, key=len)))
            partial.replace(path)
    finally:
        archive.unlink()
