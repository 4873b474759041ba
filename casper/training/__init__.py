"""Pre-training, self-training, and the losses that they use. Needs the `train` extra, except `settings`."""
