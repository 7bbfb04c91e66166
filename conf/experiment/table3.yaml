# @package _global_
# Table 3: every method with embeddings on link prediction. Pubmed and the slow baselines get three seeds.
# The split is the paper's 70/20/10; its rivals' published figures mostly use split.val=0.05.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: link
      dataset: cora,citeseer,pubmed
      method: pointspectrum,auto,deepwalk,dngr,tadw,gae,vgae,arga,arvga,dgi,gic,daegc,agc,age
      seed: 0..9
    where:
      dataset=pubmed: {seed: 0..2}
      method=deepwalk: {seed: 0..2}
      method=dngr: {seed: 0..2}
      method=tadw: {seed: 0..2}
      method=daegc: {seed: 0..2}
      method=age: {seed: 0..2}
