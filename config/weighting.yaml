# Attribute weighting for Naive Bayes, on 25 UCI datasets from OpenML.
#   snakemake --cores 2 --configfile config/weighting.yaml
# The ids come from third-party listings, so each download is checked against `expect`.
results: results-weighting

evaluation: {split: random} # As in the published study.

algorithms: [NaiveBayes, NB-Forward, NB-Backward, NB-Evolutionary, NB-Swarm]

datasets:
  - name: anneal
    openml: 1
    expect: {name: anneal, rows: 898, columns: 39}
    allow_deactivated: true
  - name: anneal-orig
    openml: 2
    expect: {name: anneal, rows: 898, columns: 39}
    family: anneal
  - {openml: 7, expect: {name: audiology, rows: 226, columns: 70}}
  - {openml: 13, expect: {name: breast-cancer, rows: 286, columns: 10}}
  - {openml: 327, expect: {name: bridges, columns: 13}}
  - {openml: 40975, expect: {name: car, rows: 1728, columns: 7}}
  - {openml: 23, expect: {name: cmc, rows: 1473, columns: 10}}
  - {openml: 31, expect: {name: credit-g, rows: 1000, columns: 21}}
  - {openml: 35, expect: {name: dermatology, rows: 366, columns: 35}}
  - {openml: 43, expect: {name: haberman, rows: 306, columns: 4}}
  - {openml: 3, expect: {name: kr-vs-kp, rows: 3196, columns: 37}}
  - {openml: 184, expect: {name: kropt, rows: 28056, columns: 7}}
  - {openml: 20, expect: {name: mfeat-pixel, rows: 2000, columns: 241}}
  - {openml: 24, expect: {name: mushroom, rows: 8124, columns: 23}}
  - {openml: 26, expect: {name: nursery, rows: 12960, columns: 9}}
  - {openml: 34, expect: {name: postoperative-patient-data, rows: 90, columns: 9}}
  - {openml: 171, expect: {name: primary-tumor, rows: 339, columns: 18}}
  - {openml: 42, expect: {name: soybean, rows: 683, columns: 36}}
  - {openml: 46, expect: {name: splice, rows: 3190, columns: 62}}
  - {openml: 48, expect: {name: tae, rows: 151, columns: 6}}
  - {openml: 50, expect: {name: tic-tac-toe, rows: 958, columns: 10}}
  - {openml: 52, expect: {name: trains, rows: 10, columns: 33}}
  - {openml: 56, expect: {name: vote, rows: 435, columns: 17}}
  - {openml: 307, expect: {name: vowel, rows: 990}}
  - {openml: 62, expect: {name: zoo, rows: 101, columns: 18}}
