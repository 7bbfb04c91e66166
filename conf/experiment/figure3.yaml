# @package _global_
# Figures 3 and 8: each encoder's total, reconstruction and clustering loss by epoch.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      encoder: pointnetst,mlp,cnn
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0..9
    where:
      dataset=pubmed:
        seed: 0..2
