"""Where datasets come from: the config's entries, built-ins, OpenML and memory."""
