"""The embedded model: from days, reward and context to class probabilities."""
