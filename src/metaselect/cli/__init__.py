"""This package holds the `metaselect` command, with a module for each subcommand."""
