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
# Columns to treat as this kind, whatever they look like.
categories: null
numbers: null
# For a file that can be read in two ways. The message then names the key to set.
header: null
node_header: null
separator: null
decimal: null
encoding: null
sheet: null
node_sheet: null
day_first: null
