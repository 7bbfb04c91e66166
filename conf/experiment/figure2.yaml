# @package _global_
# Figures 2 and 7: each encoder's clustering scores against the filter order.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      encoder: pointnetst,mlp,cnn
      k: 1..10
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0..9
    where:
      dataset=pubmed:
        seed: 0..2
        k: 1,3,5,7,9
