_target_: pointspectrum.data.benchmarks.load_dataset
name: cora

# The paper's Table 5, for method=pointspectrum alone.
table5:
  k: 5
  alpha: 1.0
  alpha_schedule: const
  beta: 2.0
  beta_schedule: const
