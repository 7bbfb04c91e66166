# word2vec on random walks; Node2Vec when p or q is not 1. A null keeps the estimator's default.
_target_: pointspectrum.methods.deepwalk.DeepWalk
n_clusters: null
dim: null         # of the embedding
walks: null       # from each node
length: null      # of a walk, in nodes
window: null      # of word2vec, to each side
p: null           # above 1, a walk seldom steps back
q: null           # above 1, a walk stays near; below 1, it moves outwards
epochs: null      # passes over the walks
