"""A sentence as words and punctuation marks, without Markdown, emoji and quotes."""

import re
import unicodedata
from functools import lru_cache

MARKS = frozenset(",.?:;()-")
Words = tuple[str, ...]

_MARKUP = re.compile(
    r"""\]\([^()\s]*\) | </?[a-z][a-z0-9]*\ ?/?> | &\#?\w{2,6}; | :[a-z][a-z_]+: | <3
    | (?<!\w) [:;]'?-?[()DP](?!\w)""",
    re.VERBOSE,
)
_WORD = re.compile(r"(?:[^\s,.?:;()]|(?<=\d)[.,:](?=\d))+|[,.?:;()]")


class _Characters(dict[int, str]):
    """For `str.translate`. Emoji are known by their category, so new ones need no entry."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        if category in ("Cf", "Me") or 0xFE00 <= code <= 0xFE0F:
            self[code] = ""
        elif category in ("So", "Sk", "Pi", "Pf", "Ps", "Pe", "Cs", "Cn", "Co"):
            self[code] = " "
        else:
            self[code] = chr(code)
        return self[code]


_CHARACTERS = _Characters(
    str.maketrans(
        dict.fromkeys("*`", "")
        | dict.fromkeys('"_~#>|•¡¿\\', " ")
        | dict.fromkeys("’‘\u02bc", "'")
        | dict.fromkeys("、،", ",")
        | {"!": ".", "。": ".", "—": " - ", "–": "-", "(": "(", ")": ")"}
    )
)
_SPOKEN = _Characters(_CHARACTERS | str.maketrans(dict.fromkeys('"“”«»„', '"') | {"!": "!"}))


@lru_cache(maxsize=200_000)
def words(sentence: str) -> Words:
    """Emoji, Markdown and quotation marks are gone. The last item is `.` or `?`."""
    text = _MARKUP.sub(" ", unicodedata.normalize("NFKC", sentence)).translate(_CHARACTERS)
    found = [word.strip("'") for word in _WORD.findall(text.replace("--", " - "))]
    said = [place for place, word in enumerate(found) if word and word not in MARKS]
    if not said:
        return (".",)
    first, end = said[0], said[-1] + 1
    return (*filter(None, found[first:end]), "?" if "?" in found[end:] else ".")


def spoken(text: str) -> str:
    """The text on one line, with its punctuation and double quotes but no Markdown or emoji."""
    bare = _MARKUP.sub(" ", unicodedata.normalize("NFKC", text)).translate(_SPOKEN)
    return " ".join(bare.split())
