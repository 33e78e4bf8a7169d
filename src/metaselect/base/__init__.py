"""Files, settings and figures: what every layer needs, and knows nothing of the subject."""
