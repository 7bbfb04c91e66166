_target_: hydra_plugins.pointspectrum_sweepers.GridSweeper
# Axes, as KEY: VALUES. The command line replaces them.
params: {}
# Other axes for part of the grid, as KEY=VALUE: {KEY: VALUES}. The condition's key comes first in `params`.
where: {}
