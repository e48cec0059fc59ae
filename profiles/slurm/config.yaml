# Every rule declares its own threads, memory and runtime. See docs/reference/clusters.md.
executor: slurm
jobs: 50
# A local model's jobs take every core they are offered, so this is the size of those jobs.
max-threads: 8
# Downloads run on the login node.
local-cores: 2
# Outputs can take a while to appear on a network file system.
latency-wait: 60
# One job that fails or times out should not stop other models' calls.
keep-going: true
# Uncomment where your site has no default:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
