# Kipf and Welling's graph convolutional network, for task=classify. A null keeps the estimator's default.
_target_: pointspectrum.methods.gcn.GCN
propagation: null   # renormalised, first_order, single_parameter, first_order_only or mlp
hidden: null        # the width of the hidden layer
dropout: null
lr: null
weight_decay: null  # on the first layer only
epochs: null
patience: null      # epochs without a lower validation loss before the fit stops
