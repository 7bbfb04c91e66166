_target_: pointspectrum.data.benchmarks.load_dataset
name: dblp
