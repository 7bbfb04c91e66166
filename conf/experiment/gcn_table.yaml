# @package _global_
# Kipf and Welling's Table 3: the propagation rules, on the public splits.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: classify
      dataset: cora,citeseer,pubmed
      method: gcn,chebnet
      seed: 0..19
    where:
      method=gcn:
        method.propagation: renormalised,first_order,single_parameter,first_order_only,mlp
      method=chebnet:
        k: 2,3
