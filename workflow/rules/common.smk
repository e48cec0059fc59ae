import re
import sys

from empathy_audit.cli.invocation import current_invocation
from empathy_audit.config.checking import KEY, Pass
from empathy_audit.config.loading import check_config
from empathy_audit.design.cast import shard_numbers
from empathy_audit.downloads.datasets import dataset_of
from empathy_audit.errors import AuditError
from empathy_audit.locations import offline_data_folder
from empathy_audit.pipeline.controller import take_charge
from empathy_audit.pipeline.inference import Settings
from empathy_audit.pipeline.memory import growing
from empathy_audit.pipeline.specs import spec
from empathy_audit.run.stamps import force_outdated
from empathy_audit.studies.schema import Config, load_config

INVOCATION = current_invocation()
# Set where this is one of the passes of `empathy-audit check`.
CHECK = Pass.model_validate(config[KEY]) if KEY in config else None

# There is no `configfile:` directive: Snakemake would merge a user's config into that one.
try:
    if workflow.modifier.skip_configfile:
        # Loaded as a module, with a config of its own.
        CONFIG = check_config(Config, config, workflow.configfiles)
    else:
        overrides = {k: v for k, v in workflow.config_settings.config.items() if k != KEY}
        CONFIG = load_config(*workflow.overwrite_configfiles, overrides=overrides)
except AuditError as error:
    sys.exit(f"Error: {error}")

DESIGN = CONFIG.design
OUTCOMES = CONFIG.scored
MODELS = [model.name for model in CONFIG.models]
SHARDS = shard_numbers(DESIGN, CONFIG.inference.shards)
ENVIRONMENT = "../../envs/environment.yaml"
STUDY_ENVIRONMENT = f"../{ENVIRONMENT}"

# What a plain run builds. Each rule file adds its own.
TARGETS = []
# The sections that rule files contribute to the report.
SECTIONS = []


wildcard_constraints:
    model="|".join(map(re.escape, MODELS)),
    task="affective|cognitive|choice",
    shard=r"\d+",
    block=r"\d+",
    blocks=r"\d+",


def dataset(name):
    """The receipt that a rule takes as input when it reads a downloaded data set."""
    return f"results/inputs/data/{name}.json"


def datasets_behind(files):
    """The receipts of the data sets that some of the config's files belong to."""
    return [dataset(name) for name in dict.fromkeys(map(dataset_of, files)) if name]


def settings_with_user(wildcards):
    model = CONFIG.model_named(wildcards.model)
    return Settings(model, CONFIG.inference, CONFIG.seed, CONFIG.user_model)


def add_study(rule):
    """Have a plain run build this rule's tables, and show its sections."""
    TARGETS.extend(file for file in rule.output if file.endswith(".parquet"))
    SECTIONS.append(rule.output.sections)
