# Needs the `slurm` extra. Add your site's slurm_partition and slurm_account under default-resources.
executor: slurm
jobs: 100
retries: 2  # each attempt asks for twice the memory
rerun-incomplete: true
latency-wait: 60  # shared file systems show new files late
slurm-status-command: squeue  # works without an accounting database
slurm-init-seconds-before-status-checks: 5
default-resources:
  runtime: 60 * attempt
