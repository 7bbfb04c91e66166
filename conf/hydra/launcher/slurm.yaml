defaults:
  - submitit_slurm

partition: null
gpus_per_node: null
cpus_per_task: 2
mem_gb: 8
timeout_min: 60
# A job that is pre-empted or runs out of time is requeued, and resumes from its last checkpoint.
max_num_timeout: 20
setup:
  - export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
additional_parameters:
  requeue: true
