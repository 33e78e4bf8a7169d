datasets:
- name: near
  path: data0.csv
  target: class
- name: far
  path: data1.csv
  target: class
- name: grouped
  path: data2.csv
  target: class
  group: site
algorithms:
- Discrim
- SVM
- name: tuned
  estimator: sklearn.neighbors.KNeighborsClassifier
  tune:
    n_neighbors:
    - 1
    - 5
evaluation:
  folds: 3
meta_learners:
- average_rank
- nearest
metafeatures:
- statlog
rank_by: log_loss
