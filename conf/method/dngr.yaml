# Denoising autoencoders on the PPMI matrix of random surfing. A null keeps the estimator's default.
_target_: pointspectrum.methods.dngr.DNGR
n_clusters: null
k: null           # steps of surfing
alpha: null       # the chance that the surfer goes on and does not restart
dim: null         # of the embedding
hidden: null      # the width of the hidden layer
dropout: null     # the share of inputs that is masked
lr: null
epochs: null      # for each of the two autoencoders
