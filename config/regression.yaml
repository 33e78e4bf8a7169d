# A study of the built-in regression datasets. It needs no network.
#   snakemake --cores 2 --configfile config/regression.yaml
results: results-regression
seed: 0

datasets:
  - {builtin: airfoil}
  - {builtin: ankara_weather}
  - {builtin: aquatic_toxicity}
  - {builtin: auto_mpg}
  - {builtin: baseball}
  - {builtin: bike_rentals}
  - {builtin: communities}
  - {builtin: computer_activity}
  - {builtin: concrete}
  - {builtin: concrete_slump}
  - {builtin: cpu_performance}
  - {builtin: diabetes}
  - {builtin: fish_toxicity}
  - {builtin: forest_fires}
  - {builtin: house_prices}
  - {builtin: insurance}
  - {builtin: izmir_weather}
  - {builtin: laser}
  - {builtin: line_length}
  - {builtin: mortgage}
  - {builtin: power_plant}
  - {builtin: quake}
  - {builtin: servo}
  - {builtin: treasury}
  - {builtin: white_wine}
  - {builtin: yacht}
  # - {name: rents, path: data/rents.csv, target: rent, task: regression}

algorithms: [all] # The catalogue's list for regression.
rank_by: rmse # Or mae, or r2.

# The sample keeps the study short. null uses every row.
evaluation: {split: auto, folds: 5, repeats: 1, max_rows: 600, timeout_s: 600}
applicability_threshold: 8
