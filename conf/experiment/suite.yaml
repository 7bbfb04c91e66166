# @package _global_
# method=auto and its fast rivals on the ten graphs.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: cora,citeseer,pubmed,wiki,acm,dblp,amazon_photo,amazon_computers,coauthor_cs,blogcatalog
      method: auto,kmeans,leiden,agc
      seed: 0..9
