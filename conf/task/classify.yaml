_target_: pointspectrum.tasks.classify.classify
