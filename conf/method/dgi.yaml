# Deep Graph Infomax. A null keeps the estimator's default.
_target_: pointspectrum.methods.dgi.DGI
n_clusters: null
dim: null         # of the embedding
lr: null
epochs: null
patience: null    # epochs without a lower loss before the fit stops
