"""Print the accuracy of both affect scorers, in each language, and of the refusal detector.

python benchmarks/affect_accuracy.py
"""

import pandas as pd

from empathy_audit.config.scoring import Scoring
from empathy_audit.validation.affect import measure_affect, measure_language
from empathy_audit.validation.measures import measure_table
from empathy_audit.validation.refusals import measure_refusals

tables = [measure_affect(Scoring(affect=scorer)).rows for scorer in ("open", "nrc")]
for language in ("es", "fr", "de", "pt", "it", "ru", "zh"):
    tables.append(measure_table(measure_language(Scoring(language=language))))
print(pd.concat([*tables, measure_refusals().rows]).round(4).to_string(index=False))
