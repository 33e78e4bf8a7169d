import json
import zipfile

import numpy as np

from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.data.dataset import Split
from metaselect.data.load import from_memory
from metaselect.evaluation.fitting import fit_fold
from metaselect.evaluation.folds import Fold
from metaselect.models.blend import Blend
from metaselect.models.members import FoldModel, Member
from metaselect.models.model import Model


def trained(name, table, imputation="simple", params=None, **keys):
    """A model of one algorithm, by catalogue name or import path, for the column `class`."""
    dataset = from_memory(table.drop(columns="class"), table["class"], **keys)
    algorithm = AlgorithmSpec(name=name, params=params or {}).resolve()
    return model_of(algorithm, dataset, imputation)


def model_of(algorithm, dataset, imputation="simple"):
    """One fit on all the rows, with its scores as they are."""
    rows = np.arange(len(dataset.y))
    fold = Fold(dataset, Split(rows, rows[:1]), imputation, 0)
    fit = FoldModel(fold.preparation, fit_fold(algorithm, fold, seed=0)[0])
    blend = Blend(
        dataset.target,
        [Member(algorithm.name, algorithm.input, 1.0, None, [fit])],
        None,
        dataset.target.costs,
    )
    return Model.of(dataset, blend, algorithm.name)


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
