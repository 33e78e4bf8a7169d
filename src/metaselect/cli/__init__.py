"""The `metaselect` command, a module per subcommand."""
