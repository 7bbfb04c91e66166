device: auto
checkpoint_seconds: 30
