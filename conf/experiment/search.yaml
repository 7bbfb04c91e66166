# @package _global_
# An Optuna search for a method's settings. It never sees a test score.
hydra:
  mode: MULTIRUN
  sweeper:
    _target_: hydra_plugins.pointspectrum_sweepers.SearchSweeper
    # null: modularity for task=cluster, and the validation AUC or accuracy for link or classify.
    metric: null
    trials: 40
    # How many trials are proposed at a time, which is how many a launcher can run in parallel.
    batch: 2
    seed: 0
    # The search space. Ranges on the command line add to it, and single values fix a key.
    where:
      method=pointspectrum:
        k: 1..10
        method.lr: tag(log, interval(0.001, 0.03))
        method.dropout: interval(0, 0.6)
        method.beta: tag(log, interval(0.1, 10))
      method=gcn:
        method.hidden: 16,32,64,128
        method.lr: tag(log, interval(0.001, 0.05))
        method.dropout: interval(0, 0.8)
        method.weight_decay: tag(log, interval(0.00001, 0.01))
