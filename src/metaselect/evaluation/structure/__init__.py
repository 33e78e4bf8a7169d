"""Finding how a table's rows depend on each other: as copies, by entity, or in time."""
