# PointSpectrum that sets itself up. A null leaves the choice to it.
_target_: pointspectrum.methods.auto.estimator.AutoPointSpectrum
n_clusters: null
k: null          # the most hops in all; 0 leaves the edges out
encoder: null    # only pointnetst
dim: null        # the encoder's width
epochs: null     # by default, until the loss levels off
use_edges: null  # true or false; by default, edges that mislead are left out
