# Graph InfoClust. A null keeps the estimator's default.
_target_: pointspectrum.methods.gic.GIC
n_clusters: null
dim: null         # of the embedding
alpha: null       # the weight of the whole graph's term; the clusters' term has the rest
beta: null        # the sharpness of the soft assignments
summaries: null   # how many cluster summaries the loss uses, whatever n_clusters is
lr: null
epochs: null
patience: null    # epochs without a lower loss before the fit stops
