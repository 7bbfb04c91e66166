# The adaptive graph encoder. A null keeps the estimator's default.
_target_: pointspectrum.methods.age.AGE
n_clusters: null
k: null                 # the filter order
encoder: null           # linear (the paper's), pointnetst, mlp or cnn
dim: null               # of the embedding
similar_start: null     # the share of all pairs that count as similar, in the first epoch
similar_end: null       # and in the last
dissimilar_start: null  # the same for dissimilar pairs
dissimilar_end: null
update_interval: null   # epochs between choices of pairs
lr: null
epochs: null
