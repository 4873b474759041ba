"""The detector: features, classifier, verdict and evidence, and the shipped model. Never imports torch."""
