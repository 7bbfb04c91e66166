_target_: pointspectrum.data.generated.planted
nodes: 1000000
# null: the generator's own default.
groups: null
degree: null
features: null
seed: null
