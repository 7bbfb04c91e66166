# Modularity by the Leiden algorithm. It uses no features and finds its own number of clusters.
_target_: pointspectrum.methods.leiden.Leiden
resolution: null  # higher gives more and smaller clusters
