"""The Hydra entry, result files and loggers."""
