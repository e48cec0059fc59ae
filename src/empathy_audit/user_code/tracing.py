"""Takes notes of what this process reads, from Python's audit events."""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from empathy_audit.secrecy import Secret, among, in_code, is_secret_name
from empathy_audit.user_code.notes import (
    AUDITS_OWN,
    FORMAT,
    Note,
    Places,
    as_lines,
    assignments,
    is_dotenv,
    shown,
)

_PACKAGE = Path(__file__).parents[1]
_PYTHONS_OWN = tuple({sysconfig.get_path(each) + os.sep for each in ("stdlib", "platstdlib")})
_SITE = re.compile(r"(.*/(?:site|dist)-packages)/([^/.]+)")
_SYSTEM = re.compile(r"/(usr/(lib|share)|etc/(ssl|pki|fonts)|System|Library)/|/etc/[^/]*$")
_MACHINE = ("/proc/", "/sys/", "/dev/")
_TEXT = (".py", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt", ".md")
_SETTING = re.compile(r"""\b([\w-]{1,60})["']?\s*[:=]\s*["']?([\w.~+/=-]{8,})""")
_SMALL = 100_000
_UNSEEN = {
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.getaddrinfo"), "calls a server"),
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"), "starts another program"
    ),
}
_WRITES = ("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate")
_READS = ("open", "import", "os.listdir", "os.scandir", "sqlite3.connect", "os.putenv")
_HEEDED = frozenset((*_UNSEEN, *_WRITES, *_READS))


class Tracer:
    """Appends each note that `known` lacks to `journal`, before any result that depends on it is
    sent.
    """

    def __init__(
        self, root: Path, package: str, known: set[Note], journal: Path, edition: str
    ) -> None:
        self._places, self._package = Places(root), package
        self._journal, self._edition, self._known = journal, edition, known
        self._was = {(note.kind, note.name): note.was for note in known}
        self._ours = tuple(f"{self._places.here / name}/" for name in AUDITS_OWN)
        self._states: dict[tuple[str, str], object] = {}
        self._opened: set[tuple[str, str, Path]] = set()
        self._databases: dict[Path, object] = {}
        self._written: set[Path] = set()
        self._made: set[Path] = set()
        self._read_back: set[Path] = set()
        self._names: dict[Path, set[str]] = {}
        for note in (note for note in known if note.kind in ("file", "folder", "written")):
            for path in self._places.find(note.name):
                self._names.setdefault(path, set()).add(note.name)
                self._written |= {path} if note.kind == "written" else set()
        self._lock, self._busy = threading.Lock(), threading.local()
        self._pid, self._failure = os.getpid(), ""
        self.secrets: set[Secret] = set()
        self.changed = ""
        """The name of a file that has changed since earlier results were produced, if one has."""

    def start(self) -> None:
        self._note("variable", "PYTHONPATH")
        self._follow_imports()
        self._follow_variables()
        self._follow_searches()
        sys.addaudithook(
            lambda event, args: self._guarded(event, args) if event in _HEEDED else None
        )

    def settle(self) -> str:
        """Complete the notes before a result is sent.

        Returns why they could not be written, or "".
        """
        self._guarded("settle", ())
        return self._failure

    def is_own(self, file: str) -> bool:
        """Whether a file is the user's, and no part of Python, a library or the system."""
        if site := _SITE.match(file):
            return site[2] == self._package or site[2] in _built_from_source(site[1])
        other = ("<", *_PYTHONS_OWN, f"{sys.base_prefix}/ssl/", f"{_PACKAGE}/")
        return not (file.startswith(other) or _SYSTEM.match(file))

    def _guarded(self, event: str, args: tuple[Any, ...]) -> None:
        """Handle an event without tracing the tracer's own reads, and without ever raising."""
        if getattr(self._busy, "now", False) or os.getpid() != self._pid:
            return
        self._busy.now = True
        try:
            with self._lock:
                self._heed(event, args)
        except (OSError, ValueError, TypeError):
            # For example, a path with a NUL byte. The traced call will raise its own error.
            pass
        finally:
            self._busy.now = False

    def _heed(self, event: str, args: tuple[Any, ...]) -> None:
        match event:
            case "settle":
                self._settle()
            case "open":
                self._open(args[0], args[2])
            case "import" | "source" | "absent" if file := args[event == "import"]:
                self._open(file, os.O_RDONLY)
            case "sqlite3.connect":
                file = re.sub(r"^file:|\?.*", "", os.fsdecode(args[0]))
                if file not in ("", ":memory:"):
                    self._open(file, os.O_RDWR)
            case "os.listdir" | "os.scandir" if not _is_importing():
                self._read("folder", "." if args[0] is None else args[0])
            case "os.putenv":
                self.secrets.update(among({os.fsdecode(args[0]): os.fsdecode(args[1])}))
            case "variable" if not is_secret_name(args[0]):
                self._note("variable", args[0])
            case _ if event in _UNSEEN:
                self._add(Note("unseen", _UNSEEN[event]))
            # Skip names that are relative to a `dir_fd`, as in `rmtree`: they are not paths.
            case _ if event in _WRITES and (event == "os.truncate" or args[-1] in (None, -1)):
                for file in args[: 2 if event == "os.rename" else 1]:
                    if (path := self._path(file)) and not (event == "os.mkdir" and path.exists()):
                        self._write(path)
                        self._made |= {path} if event == "os.mkdir" else set()

    def _path(self, file: Any) -> Path | None:
        if isinstance(file, int):
            return None
        text = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
        in_python = text.startswith(_PYTHONS_OWN) and not _SITE.match(text)
        if in_python or "/__pycache__" in text or f"{text}/".startswith(_MACHINE + self._ours):
            return None
        return Path(text)

    def _open(self, file: Any, flags: int) -> None:
        if not (path := self._path(file)) or path.is_dir():
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._write(path)
            return
        if flags & os.O_RDWR:
            # A file that is open for updating, such as a database, can be written without any
            # event.
            state = _database_state(path)
            if self._databases.setdefault(path, state) != state:
                self._write(path)
        self._read("file", file)

    def _read(self, kind: str, file: Any) -> None:
        if not (path := self._path(file)):
            return
        if path in self._written or not self._made.isdisjoint(path.parents):
            self._read_back.add(path)
            return
        relative = not os.path.isabs(file) and Path.cwd() == self._places.here  # noqa: PTH117
        name, own = self._places.name(path, relative), self.is_own(f"{path}")
        if kind == "folder" and not own:
            return
        if kind == "file" and (not own or _holds_keys(path)):
            kind = "installed"
        if self._look(kind, name, path) and own:
            self.secrets.update(_secrets_in(path))
        if kind != "installed":
            self._names.setdefault(path, set()).add(name)
            self._opened.add((kind, name, path))

    def _look(self, kind: str, name: str, path: Path) -> bool:
        """Note the file if it has changed since the last look. Returns whether it had."""
        if self._states.get((kind, name), ()) == (state := _state(path)):
            return False
        self._states[kind, name] = state
        self._note(kind, name)
        return True

    def _note(self, kind: str, name: str) -> None:
        note = Note(kind, name, self._places.now(kind, name))
        was = self._was.setdefault((kind, name), note.was)
        if was == note.was or kind in ("installed", "variable"):
            self._add(note)
        elif Note("unseen", _UNSEEN["os.system"]) in self._known:
            # The function has started another program, which may be what changed the file.
            self._add(Note("written", name))
        elif kind == "file":
            self.changed = shown(note)

    def _write(self, path: Path) -> None:
        for each in (path, path.parent):
            if each == path or each in self._names:
                self._written.add(each)
            for name in self._names.get(each, ()):
                self._add(Note("written", name))
                if self._was.get(("file", name)):
                    self._add(Note("unseen", "reads files that it writes"))

    def _settle(self) -> None:
        for path, state in self._databases.items():
            if state != _database_state(path):
                self._write(path)
        # A file may have been edited between the event and the reading.
        for kind, name, path in self._opened:
            if path not in self._written:
                self._look(kind, name, path)
        if any(path.exists() for path in self._read_back):
            self._add(Note("unseen", "reads files that it writes"))
        self._opened.clear()
        self._read_back.clear()

    def _add(self, note: Note) -> None:
        if note not in self._known:
            self._known.add(note)
            try:
                self._journal.parent.mkdir(parents=True, exist_ok=True)
                with self._journal.open("ab") as file:
                    header = b"" if file.tell() else f'{{"format": {FORMAT}}}\n'.encode()
                    file.write(header + as_lines([note], self._edition))
                    if note.kind != "installed":
                        file.flush()
                        os.fsync(file.fileno())
            except OSError as error:
                self._failure = f"could not write to {self._journal.parent}: {error.strerror}"

    def _follow_imports(self) -> None:
        ordinary = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            self._guarded("source", (path := loader.get_filename(name),))
            if not self.is_own(path):
                return ordinary(loader, name)
            # Compile from source: Python trusts cached bytecode if the source's size and date, in
            # seconds, match.
            return compile(loader.get_data(path), path, "exec", dont_inherit=True)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _follow_variables(self) -> None:
        kind, inherited = type(os.environ), dict(os.environ)
        ordinary = kind.__getitem__

        def getitem(environ: Any, name: Any) -> Any:
            if isinstance(name, str) and self._is_called_by_own():
                try:
                    value = ordinary(environ, name)
                except KeyError:
                    value = None
                # Skip a variable that the function set itself: its value came from a file, which
                # has its own note.
                if value == inherited.get(name):
                    self._guarded("variable", (name,))
            return ordinary(environ, name)

        kind.__getitem__ = getitem  # type: ignore[method-assign]

    def _follow_searches(self) -> None:
        """Note files that are looked for but absent, because `Path.exists` raises no
        audit event.
        """
        ordinary: Callable[..., os.stat_result] = os.stat

        @wraps(ordinary)
        def stat(path: Any, **options: Any) -> os.stat_result:
            try:
                return ordinary(path, **options)
            except FileNotFoundError:
                if options.get("dir_fd") is None and self._is_called_by_own():
                    self._guarded("absent", (path,))
                raise

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            able.update([stat] if ordinary in able else [])
        os.stat = stat

    def _is_called_by_own(self) -> bool:
        """Whether the user's code made this call, directly or through `os` and `pathlib`."""
        for frame in _frames(sys._getframe(2)):
            module = str(frame.f_globals.get("__name__")).partition(".")[0]
            if module not in ("os", "collections", "genericpath", "pathlib"):
                # `is_own` looks for files too, and must not be asked about its own search.
                file = frame.f_code.co_filename
                return file != __file__ and self.is_own(file)
        return False


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_importing() -> bool:
    """Whether a folder is listed in search of modules, plug-ins or files to delete."""
    for frame in _frames(sys._getframe()):
        module = str(frame.f_globals.get("__name__")).lstrip("_")
        if module.startswith(("importlib", "frozen_importlib", "pkg_resources", "shutil", "site")):
            return True
        if not module.startswith(("empathy_audit.", "os", "glob", "pathlib")):
            break
    return False


def _state(path: Path) -> object:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return None


def _database_state(path: Path) -> object:
    log = path.with_name(f"{path.name}-wal")
    return _state(path), log.stat().st_size if log.exists() else 0


def _small_text(path: Path) -> str:
    small = path.is_file() and path.stat().st_size < _SMALL
    return path.read_text("utf-8", "replace") if small else ""


def _holds_keys(path: Path) -> bool:
    """Whether a file holds only API keys, so that changing it does not count as changing
    the bot.
    """
    if path.suffix == ".py":
        return False
    lone_key = is_secret_name(path.stem) and len(_small_text(path).split()) == 1
    return lone_key or path.stem in (".netrc", "credentials", "secrets")


def _secrets_in(path: Path) -> Iterator[Secret]:
    if is_dotenv(path):
        yield from among(assignments(_small_text(path)))
    elif path.suffix in _TEXT or _holds_keys(path):
        text = _small_text(path)
        for name, value in [*_SETTING.findall(text), (path.stem, text)]:
            yield from in_code({name: value})


@cache
def _built_from_source(site: str) -> set[str]:
    """The top-level names of what was installed from a folder, a wheel's file or a repository."""
    names = set()
    for origin in Path(site).glob("*.dist-info/direct_url.json"):
        with suppress(OSError):
            if "conda" not in origin.with_name("INSTALLER").read_text("utf-8"):
                lines = origin.with_name("RECORD").read_text("utf-8").splitlines()
                names |= {re.split("[/.,]", line)[0] for line in lines}
    return {name for name in names if name.isidentifier()} - {_PACKAGE.name}
