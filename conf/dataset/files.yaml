_target_: pointspectrum.data.reading.read_dataset
# Files. `edges` may be a whole-graph file, and alone is enough.
edges: null
nodes: null
features: null
# Columns, by name or position (-1 is the last). null: found by their usual names; no label.
id: null
label: null
source: null
target: null
weight: null
ignore: null
