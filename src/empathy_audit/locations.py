"""Paths of the package, the working folder, the cache and the data sets."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent

# Relative to the working folder.
RESULTS = Path("results")
STORE = Path("store")
DOWNLOADS = Path("resources/downloads")
DEFAULT_CONFIG = Path("config/config.yaml")


def project_folder() -> Path:
    """The folder that holds `workflow/` and `config/`: the checkout, or the wheel's copy of it."""
    checkout = PACKAGE.parent.parent
    if PACKAGE.parent.name == "src" and (checkout / "workflow" / "Snakefile").exists():
        return checkout
    return PACKAGE / "project"


def cache_folder() -> Path:
    """Trained scorers and memoised scores, shared by all working folders and safe to delete."""
    chosen = os.environ.get("EMPATHY_AUDIT_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("empathy-audit")


def offline_data_folder() -> Path | None:
    """The folder, possibly read-only, that is searched before any download."""
    chosen = os.environ.get("EMPATHY_AUDIT_DATA")
    return Path(chosen).expanduser().resolve() if chosen else None


def data_folders() -> list[Path]:
    """Where data sets are looked for, in order. Downloads go to the last."""
    return [folder for folder in (offline_data_folder(), DOWNLOADS.resolve()) if folder]


def script_path(name: str) -> Path:
    return project_folder() / "workflow" / "scripts" / f"{name}.py"
