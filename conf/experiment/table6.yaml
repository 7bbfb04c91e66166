# @package _global_
# Table 6, the ablation: each encoder as a plain autoencoder (beta 0), then PointNetST with ClusterNet (null).
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      encoder: mlp,cnn,pointnetst
      method.beta: 0
      method.start_hops: 0  # so that only the filter smooths, as in the paper
      seed: 0..9
    where:
      dataset=pubmed:
        seed: 0..2
      encoder=pointnetst:
        method.beta: 0,null
