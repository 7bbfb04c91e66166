# The harmonic solution, for task=classify. It uses no features and has no settings.
_target_: pointspectrum.methods.label_propagation.LabelPropagation
