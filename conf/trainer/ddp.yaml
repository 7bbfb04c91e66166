defaults:
  - auto

# The processes that train each model. null: one for each GPU, or two on the CPU. srun and torchrun set their own.
devices: null
# The methods that can share out their training.
methods: [pointspectrum, auto]
