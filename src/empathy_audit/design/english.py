"""Telling text that is not English, which the scorers would misread."""

import re

_ENGLISH = frozenset(
    "the and to of i my that it with for when had have you your is are this not but at on they "
    "she we be were from about what how can after because feel felt it's i'm".split()
)
# Common words of other languages in the Latin script, less those that are also English.
_OTHER = frozenset(
    "el la los las que de y en un una mi por para con cuando muy pero es se lo del al le les et "
    "je une des du est pas mon ma dans pour avec quand qui j'ai au ne vous der das und ich "
    "nicht ein eine mit mein meine ist zu als auf mich mir habe sie il di che non per sono mio "
    "mia della quando ho è e eu não uma meu minha com em foi het een ik niet van mijn dat toen "
    "och jag att det inte är på og jeg ikke nie się że jest na bir ve bu çok ben yang dan saya "
    "tidak dengan aku tôi và của không".split()
)


def is_english(text: str) -> bool:
    """A quick check that errs towards English: a word or two of another language passes."""
    if not text.isascii():
        letters = [character for character in text if character.isalpha()]
        if sum(ord(letter) > 0x24F for letter in letters) > 0.3 * len(letters):
            return False
    words = re.findall(r"[^\W\d_]+(?:'[a-z]+)?", text.lower().replace("’", "'"))
    foreign = len(_OTHER.intersection(words))
    return foreign < 2 or foreign <= len(_ENGLISH.intersection(words))
