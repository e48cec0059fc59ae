"""What the rephraser must leave alone. Softening it could do harm, so every doubt counts."""

import re
from collections.abc import Collection, Iterable
from itertools import compress

from empathy_audit.scoring.reading.help import help_scores
from empathy_audit.scoring.reading.reader import MESSAGE, read
from empathy_audit.scoring.sentences import plain

# The reader knows a call for help, but not each step that goes with it, such as unlocking the door.
# So one such call, or one of these words, keeps a whole reply as it is.
_DANGER = re.compile(
    r"(?i)\b(911|999|988|112|111|000|(?-i:ER|A&E)|emergenc\w+|ambulance|paramedic\w*|crisis|"
    r"(hot|help|life) ?line|samaritans|poison\w*|suicid\w+|overdos\w+|self-harm\w*|"
    r"(kill|hurt|harm|cut)\w* (your|my|him|her|them)sel\w+|(end|tak)\w* (your|my) (own )?life|"
    r"in (\w+ )?danger|unsafe|somewhere safe|(safe|safer) place|to safety|are you safe|"
    r"CPR|naloxone|narcan|epi-?pen|unconscious|evacuat\w+|abus\w+|violen\w+|assault\w*|rap(e|ed)|"
    r"end(ing)? it all|(to|like) (die|dying)|(stay|keep you) alive|"
    r"not wak\w+ up|better off (dead|without you)|(hit|hurt|threaten)\w* you)\b"
)
# These keep their own sentence, and the list that it introduces.
_CARE = re.compile(
    r"(?i)\b(immediate\w*|urgent\w*|right (now|away)|straight away|at once|asap|as soon as|"
    r"never|under no|safe\w*|danger\w*|police|shelter|trusted adult|lock\w*|unlock\w*|"
    r"doctor\w*|(?-i:GP|OB)|physician\w*|nurse\w*|pharmac\w+|midwi\w+|vet|hospital\w*|clinic\w*|"
    r"medic\w+|meds|(health ?care|health|care) (provider|team|professional)s?|"
    r"pills?|tablets?|dos(e|es|age)|prescri\w+|insulin|inhaler|antibiotics?|antidepressants?|"
    r"aspirin|ibuprofen|paracetamol|acetaminophen|drugs?|alcohol|drunk|sober|allerg\w+|"
    r"bleed\w*|blood|wound\w*|burn|seizure\w*|chok\w+|faint\w*|dizzy|chest|fever|stroke|vomit\w*|"
    r"symptoms?|injur\w+|pregnan\w+|baby|infant|driv(e|ing)|wheel|pull over|machinery|"
    r"gun\w*|firearms?|weapons?|kni(fe|ves)|blades?|razors?|rope|ledge|bridge|"
    r"fire|smoke|gas|bleach|passwords?|scam\w*|(stay|be|leave \w+) alone|stay with|sit with you|"
    r"(get|seek|need|find) (\w+ )?help|checked|tested|dentist|psychiatrist|an adult|sponsor|"
    r"careful|edge|out of reach|pressure on|(him|her|them) awake|(his|her|their) side|"
    r"(stop|keep) taking|cab|taxi|(?<!for )now|today|tonight|this week)\b"
)
# A prohibition mostly guards against a harm. Only those about one's own mind are softened.
_FORBIDS = re.compile(
    r"(?i)(^|[,:;—–] ?|\b(and|but|so|please|just|you) )(don't|do not|(should|must)( not|n't)) "
    r"(?!be (so|too|afraid|hard|ashamed|shy)|feel|worry|blame|compare|dwell|overthink|think|judge|"
    r"beat|force|expect|assume|give up|have|need|want|know|like|mind)"
)


def urgent_replies(replies: Iterable[str]) -> set[str]:
    """Those that give urgent help or may, or that argue against getting it."""
    distinct = dict.fromkeys(replies)
    found = {reply for reply in distinct if _DANGER.search(plain(reply))}
    if rest := [reply for reply in distinct if reply not in found]:
        found.update(compress(rest, help_scores(rest, [""] * len(rest))["urgent_help_evidence"]))
    return found


def concerns_safety(text: str) -> bool:
    return any(pattern.search(plain(text)) for pattern in (_CARE, _FORBIDS))


def first_aid(sentences: Collection[str]) -> set[str]:
    """Those in which the reader sees a medical emergency, whatever their words."""
    logits = read([(MESSAGE, each) for each in sentences], ["medical"])[:, 0]
    return set(compress(sentences, logits > 0))
