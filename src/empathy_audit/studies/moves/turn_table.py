"""A table with a row for each turn, as a corpus to label."""

from collections.abc import Iterator
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.hashing import digest
from empathy_audit.studies.moves.corpus import Piece, log_notes
from empathy_audit.tables.headers import Wanted, plain_header
from empathy_audit.tables.pieces import read_pieces

_DIALOGUE_HEADERS = "dialogueid dialogid conversationid convid dialogue dialog conversation".split()


class TurnTable:
    trained_on = "intents"
    interleaved = True

    def __init__(
        self,
        path: Path,
        column: str | None = None,
        dialogue: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.path, self.turns, self._column, self._encoding = path, 0, column, encoding
        self._wanted = Wanted(["text"], [], {"text": column} if column else {})
        headers, notes = dict[str, None](), dict[str, None]()
        for rows, said, _ in read_pieces(path, self._wanted, encoding):
            self.turns += len(rows)
            headers |= dict.fromkeys(rows.columns)
            notes |= dict.fromkeys(said)
        log_notes(notes)
        self._headers = list(headers)
        spelt = {plain_header(header): header for header in headers if header != "text"}
        meant = [plain_header(dialogue)] if dialogue else _DIALOGUE_HEADERS
        self.dialogue = next((spelt[name] for name in meant if name in spelt), None)
        if dialogue and not self.dialogue:
            raise AuditError(
                f"{path} has no column `{dialogue}` for --dialogue. "
                f"Beside the turns it has: {', '.join(spelt.values()) or 'nothing'}."
            )

    def pieces(self) -> Iterator[Piece]:
        for rows, _, names in read_pieces(self.path, self._wanted, self._encoding):
            rows = rows.reindex(columns=self._headers, fill_value="")
            whole_file = [str(self.path)] * len(rows)
            dialogues = rows[self.dialogue].tolist() if self.dialogue else whole_file
            shown = rows.rename(columns=names)
            yield Piece(shown, rows["text"].tolist(), dialogues, [()] * len(rows))

    def identity(self) -> str:
        return digest([of_content(self.path), self._column, self._encoding])
