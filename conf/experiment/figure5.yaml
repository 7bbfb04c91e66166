# @package _global_
# Figure 5: each encoder on a share of the features, drawn anew for each seed.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer
      encoder: pointnetst,mlp,cnn
      dataset.feature_share: 0.1,0.25,0.5,0.75,1.0
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0..9
