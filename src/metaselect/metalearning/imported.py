"""Read a finished table of results from elsewhere, on which to judge the meta-learners."""

from metaselect.base.files import SHIPPED
from metaselect.data.formats.reading import read_table
from metaselect.data.sources.openml.source import raw_table
from metaselect.data.spec import OpenMLSettings
from metaselect.metalearning.settings import ImportedTable
from metaselect.metalearning.sources.aslib import read_scenario
from metaselect.metalearning.sources.frames import PLAIN
from metaselect.metalearning.sources.long_table import read_long_table
from metaselect.metalearning.sources.shipped import read_shipped
from metaselect.metalearning.sources.statlog import read_statlog
from metaselect.metalearning.table import MetaTable


def read_imported(
    source: ImportedTable, openml: OpenMLSettings, metric: str | None = None
) -> MetaTable:
    """Return the table. Only a shipped study has more than one `metric` to choose from."""
    if source.shipped is not None:
        return read_shipped(SHIPPED / source.shipped, metric)
    if source.long is not None:
        return read_long_table(source)
    if source.aslib is not None:
        return read_scenario(source.aslib)
    if source.statlog is not None:
        return read_statlog(read_table(source.statlog, PLAIN))
    assert source.openml is not None
    return read_statlog(raw_table(source.openml, openml))
