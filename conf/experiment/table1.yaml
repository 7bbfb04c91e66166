# @package _global_
# Table 1: the input permuted in every epoch. The paper does not say whether the edges are relabelled with the rows,
# so both readings run (rows, graph), beside the unpermuted model (null).
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      encoder: pointnetst,mlp,cnn
      method.permute: null,rows,graph
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0..9
    where:
      dataset=pubmed:
        seed: 0..2
