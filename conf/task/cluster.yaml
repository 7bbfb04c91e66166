_target_: pointspectrum.tasks.cluster.cluster
