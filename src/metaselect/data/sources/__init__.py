"""Find datasets by the config's entries, among the built-ins, on OpenML and in memory."""
