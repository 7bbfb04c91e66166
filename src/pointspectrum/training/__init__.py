"""Everything Lightning: the DataModule, its cache, callbacks and the one call of Trainer."""
