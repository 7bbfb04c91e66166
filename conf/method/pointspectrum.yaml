# The paper's model. A null keeps the estimator's default, which is Table 5's row for Cora.
_target_: pointspectrum.methods.pointspectrum.estimator.PointSpectrum
n_clusters: null
k: null                # the filter order
encoder: null
dim: null              # of the embedding and of every hidden layer
depth: null            # PointNetST's layers; the MLP's and CNN's hidden layers
dropout: null
lr: null
weight_decay: null
epochs: null
batch_size: null       # edges in a step, or full; by default, large graphs get mini-batches
alpha: null            # the weight of the reconstruction loss
alpha_schedule: null   # const, lin, lindec, exp or expdec
beta: null             # the weight of the clustering loss; 0 leaves ClusterNet out
beta_schedule: null
clusternet: null       # centres (trainable) or wilder (soft k-means)
warmup: null           # epochs before k-means places the centres; 0 starts them at random
start_hops: null       # steps of the walk that smooths the embedding for that k-means; 0 for none
update_interval: null  # epochs between updates of the target distribution
permute: null          # rows or graph: shuffle the input in every epoch, as in Table 1
snapshots: null        # how many evenly spaced copies of the embedding and centres to keep
