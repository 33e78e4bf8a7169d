# The default study. Every key is described in docs/configuration.md of the metaselect repository.
results: results
seed: 0

datasets:
  - {sheet: config/datasets.tsv}
  # - {name: churn, path: data/churn.csv, target: left, ignore: [id]}
  # - {name: credit-g, openml: 31}

algorithms:
  - C4.5
  - NewId
  - AC2
  - CART
  - IndCART
  - Cal5
  - CN2
  - ITRule
  - Discrim
  - QuaDisc
  - LogDisc
  - ALLOC80
  - kNN
  - SMART
  - BayesTree
  - CASTLE
  - DIPOL92
  - RBF
  - LVQ
  - Backprop
  - Kohonen
  - Cascade
  - NaiveBayes
  - Default
  - LS-SVM
  - SVM
  - RandomForest
  - ExtraTrees
  - GradientBoosting
  - Boost-Quick
  - Splines
  - MLP-Wide
  # - {name: svm_c10, estimator: sklearn.svm.SVC, params: {C: 10}}

# split: auto keeps copies together and tests later rows on earlier ones, where the data needs it.
evaluation: {split: auto, folds: 10, repeats: 1, max_rows: null, timeout_s: 600}
# learning_curves: [100, 300, 1000]  # Also train on samples of so many rows.
applicability_threshold: 8
