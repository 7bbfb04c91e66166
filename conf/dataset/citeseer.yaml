_target_: pointspectrum.data.benchmarks.load_dataset
name: citeseer

# The paper's Table 5, for method=pointspectrum alone.
table5:
  k: 1
  alpha: 1.0
  alpha_schedule: expdec
  beta: 5.0
  beta_schedule: exp
