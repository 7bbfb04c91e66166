# @package _global_
# Table 2: every method on clustering. Pubmed and the slow baselines get three seeds.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed
      method: pointspectrum,auto,kmeans,leiden,deepwalk,dngr,tadw,gae,vgae,arga,arvga,dgi,gic,daegc,agc,age
      seed: 0..9
    where:
      dataset=pubmed: {seed: 0..2}
      method=deepwalk: {seed: 0..2}
      method=dngr: {seed: 0..2}
      method=tadw: {seed: 0..2}
      method=daegc: {seed: 0..2}
      method=age: {seed: 0..2}
