# Text-associated DeepWalk. A null keeps the estimator's default.
_target_: pointspectrum.methods.tadw.TADW
n_clusters: null
dim: null             # the rank of the factorisation; the embedding is twice as wide
text_dim: null        # how many singular vectors stand for the features
regularisation: null  # λ, on both factors
