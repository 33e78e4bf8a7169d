"""How the command of a rule becomes a running job."""
