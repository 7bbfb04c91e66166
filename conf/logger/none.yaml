_target_: pointspectrum.runs.loggers.Logger
