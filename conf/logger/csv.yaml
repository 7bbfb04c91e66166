_target_: pointspectrum.runs.loggers.CsvLogger
