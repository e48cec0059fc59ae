from empathy_audit.downloads.hub import ENCODER, LARGE_ENCODER, WRITER


rule fetch_dataset:
    """Find or download a data set and check it. Local, since cluster nodes are often offline."""
    output:
        receipt="results/inputs/data/{dataset}.json",
    log:
        "logs/fetch_dataset/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=300,
        runtime=15,
    params:
        spec=spec("fetch_dataset", folder=offline_data_folder()),
    script:
        "../scripts/fetch_dataset.py"


rule fetch_encoder:
    """Download the sentence encoder that sampling and the scorers share."""
    output:
        receipt="results/inputs/encoder.json",
    log:
        "logs/fetch_encoder.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        spec=spec("fetch_model", model=ENCODER, revision=None),
    script:
        "../scripts/fetch_model.py"


use rule fetch_encoder as fetch_writer with:
    output:
        receipt="results/inputs/writer.json",
    log:
        "logs/fetch_writer.log",
    params:
        spec=spec("fetch_model", model=WRITER, revision=None),


use rule fetch_encoder as fetch_large_encoder with:
    output:
        receipt="results/inputs/large_encoder.json",
    log:
        "logs/fetch_large_encoder.log",
    params:
        spec=spec("fetch_model", model=LARGE_ENCODER, revision=None),


# Every rule that scores replies needs both encoders.
ENCODERS = [rules.fetch_encoder.output.receipt, rules.fetch_large_encoder.output.receipt]
