"""Our own versioned formats: models, scans, recordings and checkpoints."""
