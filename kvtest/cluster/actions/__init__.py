"""Actions that a test draws from the seed: `moves` says what is drawn and how, and `draw` carries it out."""
