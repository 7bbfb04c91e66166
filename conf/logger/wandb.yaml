_target_: pointspectrum.runs.wandb_logger.WandbLogger
project: ${oc.env:WANDB_PROJECT,pointspectrum}
# null: your default team, and one group for each sweep.
entity: null
group: null
