# GCN with Chebyshev filters, for task=classify. A null keeps the estimator's default.
_target_: pointspectrum.methods.chebnet.ChebNet
k: null             # the order of the polynomials
hidden: null        # the width of the hidden layer
dropout: null
lr: null
weight_decay: null  # on the first layer only
epochs: null
patience: null      # epochs without a lower validation loss before the fit stops
