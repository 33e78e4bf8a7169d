"""Each module works out the facts of one section, which the template of its name puts in words."""
