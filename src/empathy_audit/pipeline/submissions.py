"""On a cluster, a model's shards go to the queue together, and not one after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snakemake.resources import GroupResources

_JOBS = 32
# The cores of a submission. Jobs that call a model are limited by its slots instead.
_CORES = 4
_DAY_MINUTES = 1440


def group_shards(workflow: Any) -> None:
    """Group each model's shards into few submissions.

    A job that loads a local model stays alone.
    """
    if workflow.resource_settings.nodes is None and not workflow.remote_exec:
        return
    for rule in workflow.rules:
        sharded = "model" in rule.wildcard_names and rule.wildcard_names & {"shard", "block"}
        if not sharded or rule.params.get("spec") is None or rule.name.endswith("_local"):
            continue
        threads = rule.resources["_cores"]
        if threads.is_evaluable() or threads.value <= _CORES:
            rule.group = _group(rule)
            workflow.group_settings.group_components.setdefault(_group(rule), _JOBS)
            inside = workflow.remote_exec and rule.name in workflow.dag_settings.allowed_rules
            if inside and not _makes_calls(rule):
                # Without this limit, a submission that Slurm does not bind would use its whole
                # node.
                cores = workflow.resource_settings.cores or _CORES
                workflow.register_resource("_cores", min(cores, _CORES))


def _makes_calls(rule: Any) -> bool:
    return any(name.startswith("calls_") for name in rule.resources)


def _group(rule: Any) -> str:
    return f"{rule.name}_{{model}}"


@contextmanager
def modest_requests(workflow: Any) -> Iterator[None]:
    """Cap the cores and time that a group of shards requests.

    Snakemake would ask for the cores of all its jobs at once, or for the sum of their times.
    """
    usual = GroupResources.basic_layered
    chosen = workflow.resource_settings.overwrite_resources

    def request(toposorted_jobs: list[Any], constraints: Any, **options: Any) -> Any:
        jobs = [job for level in toposorted_jobs for job in level]
        rule, limits = jobs[0].rule, constraints.copy()
        if rule.group != _group(rule):
            return usual(toposorted_jobs, constraints, **options)
        if not _makes_calls(rule):
            limits["_cores"] = max(_CORES, jobs[0].threads)
        asked = usual(toposorted_jobs, limits, **options)
        # A time that the user has set is most likely their partition's limit.
        given = {
            *chosen.get(rule.name, ()),
            *(chosen.get("infer", ()) if rule.name == "ask" else ()),
        }
        most = jobs[0].resources.runtime if "runtime" in given else _DAY_MINUTES
        return {**asked, "runtime": min(asked["runtime"], most)}

    GroupResources.basic_layered = staticmethod(request)
    try:
        yield
    finally:
        GroupResources.basic_layered = staticmethod(usual)
