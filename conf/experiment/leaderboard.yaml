# @package _global_
# Every clustering method on the suite, on seeds that no tuning has used. The slow methods get three of them.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed,wiki,acm,dblp,amazon_photo,amazon_computers,coauthor_cs,blogcatalog
      method: auto,pointspectrum,ns4gc,magi,dmon,s2cag,kmeans,leiden,deepwalk,dngr,tadw,gae,vgae,arga,arvga,dgi,gic,daegc,agc,age
      seed: 1001..1003
    where:
      method=auto: {seed: 1001..1010}
      method=s2cag: {seed: 1001..1010}
      method=kmeans: {seed: 1001..1010}
      method=leiden: {seed: 1001..1010}
