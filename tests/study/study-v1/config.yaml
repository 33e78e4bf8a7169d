datasets:
- {path: oblique.csv}
- {path: unseen.csv}
- {path: series.csv, series: unit, time: tick}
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
- NB-Forward
- NB-Backward
- NB-Evolutionary
- NB-Swarm
- TClass
- {name: mine, estimator: mine.Mine}
- name: bagged
  estimator: sklearn.ensemble.BaggingClassifier
  params:
    n_estimators: 3
    estimator: {estimator: metaselect.classifiers.discriminants.discrim.Discrim}
evaluation: {folds: 3}
metafeatures: [statlog, general, landmarking]
meta_learners: [average_rank]
