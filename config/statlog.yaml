# The ten public StatLog datasets, from OpenML.
#   snakemake --cores 2 --configfile config/statlog.yaml
# The ids come from third-party listings, so each download is checked against `expect`.
results: results-statlog

evaluation: {split: random} # As in the published study.

datasets:
  - {name: australian, openml: 40981, expect: {name: Australian, rows: 690, columns: 15}}
  - {name: diabetes, openml: 37, expect: {name: diabetes, rows: 768, columns: 9}}
  - {name: segment, openml: 36, expect: {name: segment, rows: 2310, columns: 20}}
  - {name: vehicle, openml: 54, expect: {name: vehicle, rows: 846, columns: 19}}
  # Passing a bad customer, or a diseased patient, costs five times the opposite mistake.
  - name: german
    openml: 31
    expect: {name: credit-g, rows: 1000, columns: 21}
    costs: {bad: {good: 5}}
  - name: heart
    openml: 53
    expect: {name: heart-statlog, rows: 270, columns: 14}
    costs: {present: {absent: 5}}
  # StatLog split these once. So few folds train on about the same share of the rows.
  - name: dna
    openml: 40670
    expect: {name: dna, rows: 3186, columns: 181}
    evaluation: {folds: 3}
  - name: satimage
    openml: 182
    expect: {name: satimage, rows: 6430, columns: 37}
    evaluation: {folds: 3}
  - name: letter
    openml: 6
    expect: {name: letter, rows: 20000, columns: 17}
    evaluation: {folds: 4}
  - name: shuttle
    openml: 40685
    expect: {name: shuttle, rows: 58000, columns: 10}
    evaluation: {folds: 4}
