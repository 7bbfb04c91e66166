# The adversarially regularised variational graph autoencoder. A null keeps the estimator's default.
_target_: pointspectrum.methods.arvga.ARVGA
n_clusters: null
dim: null           # of the embedding
hidden: null        # the width of the hidden layer
lr: null
adversary_lr: null  # of the discriminator, and of the encoder against it
steps: null         # reconstruction steps in each epoch, before the adversarial one
epochs: null
