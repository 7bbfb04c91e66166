# An attentional autoencoder with self-training. A null keeps the estimator's default.
_target_: pointspectrum.methods.daegc.DAEGC
n_clusters: null
k: null                # the order of the proximity that weighs the attention
dim: null              # of the embedding
hidden: null           # the width of the hidden layer
gamma: null            # the weight of the clustering loss
lr: null
weight_decay: null
warmup: null           # epochs before self-training starts
epochs: null
update_interval: null  # epochs between updates of the target distribution
