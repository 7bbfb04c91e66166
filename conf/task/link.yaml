_target_: pointspectrum.tasks.link.link
