# k-means on the features alone. A null keeps the estimator's default.
_target_: pointspectrum.methods.kmeans.KMeans
n_clusters: null
dim: null         # how many principal components it sees
