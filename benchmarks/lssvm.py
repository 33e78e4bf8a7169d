"""LS-SVM on CoEPrA 2006's first classification task, with everything nested in leave-one-out."""

import pandas as pd
from common import DATA, cpu_seconds
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metaselect.classifiers import LSSVM

table = pd.read_csv(DATA / "wide" / "coepra-001-train.csv")
y = pd.factorize(table.pop("class"), sort=True)[0]
X = table.to_numpy(dtype=float)
model = make_pipeline(StandardScaler(), LSSVM())
seconds, leads = cpu_seconds(
    lambda: cross_val_predict(model, X, y, cv=LeaveOneOut(), method="decision_function")
)
tuned = model.fit(X, y)[-1]
print(f"accuracy {((leads > 0) == y).mean():.4f} (published: 0.8315)")
print(f"AUROC    {roc_auc_score(y, leads):.4f} (published: 0.8717)")
print(f"ridge {tuned.ridge_:.2f}, gamma {tuned.gamma_:.1e}; {seconds:.1f} CPU-seconds")
