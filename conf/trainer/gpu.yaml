defaults:
  - auto

device: cuda
