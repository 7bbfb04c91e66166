defaults:
  - auto

device: cpu
