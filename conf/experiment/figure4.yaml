# @package _global_
# Figures 4 and 6: the embedding and the centres at the start, middle and end of training.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      method.snapshots: 3
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0
