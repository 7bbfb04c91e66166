# The variational graph autoencoder. A null keeps the estimator's default.
_target_: pointspectrum.methods.vgae.VGAE
n_clusters: null
dim: null         # of the embedding
hidden: null      # the width of the hidden layer
lr: null
epochs: null
