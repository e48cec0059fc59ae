from pathlib import Path

import pandas as pd

from empathy_audit.config.design import Design
from empathy_audit.inference.runner import Caller
from empathy_audit.pipeline.job import start
from empathy_audit.planning.arrival import check_arrival

spec = start(snakemake)
settings = snakemake.params.settings
check_arrival(
    Caller(settings.model, settings.inference, user=settings.user),
    Design.model_validate(spec["design"]),
    pd.read_parquet(snakemake.input.stories),
    spec["tasks"],
    Path(snakemake.output.arrival),
)
