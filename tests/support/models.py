import json
import zipfile

from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.data.load import from_memory
from metaselect.models.model import Model


def trained(name, table, imputation="simple", params=None, **keys):
    """A model of one algorithm, by catalogue name or import path, for the column `class`."""
    dataset = from_memory(table.drop(columns="class"), table["class"], **keys)
    algorithm = AlgorithmSpec(name=name, params=params or {}).resolve()
    return Model.train(algorithm, dataset, imputation, seed=0)


def member(file, name):
    with zipfile.ZipFile(file) as archive:
        return json.loads(archive.read(name))


def replace_member(file, name, content):
    """Rewrite one JSON member of a model file, with checksums that are right."""
    with zipfile.ZipFile(file) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for each, data in (members | {name: json.dumps(content)}).items():
            archive.writestr(each, data)
