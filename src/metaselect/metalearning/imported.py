"""A finished table of results from elsewhere, on which to judge the meta-learners."""

from metaselect.data.openml.records import dataset_record, file_at
from metaselect.data.spec import OpenMLSettings
from metaselect.metalearning.settings import ImportedTable
from metaselect.metalearning.sources.aslib import read_scenario
from metaselect.metalearning.sources.statlog import read_statlog
from metaselect.metalearning.table import MetaTable


def read_imported(source: ImportedTable, openml: OpenMLSettings) -> MetaTable:
    if source.aslib is not None:
        return read_scenario(source.aslib)
    if source.statlog is not None:
        return read_statlog(source.statlog)
    assert source.openml is not None
    record, subject = dataset_record(source.openml, openml), f"dataset {source.openml}"
    name = f"data-{source.openml}.arff"
    return read_statlog(file_at(record["url"], name, record["md5"], subject, openml))
