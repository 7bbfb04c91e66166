# Adaptive graph convolution. A null keeps the estimator's default.
_target_: pointspectrum.methods.agc.AGC
n_clusters: null
k: null           # the filter order, or auto to stop where the clusters stop tightening
