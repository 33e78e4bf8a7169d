# The OpenML-CC18 suite, with each task's own ten folds.
#   snakemake --cores 2 --configfile config/cc18.yaml
results: results-cc18

datasets:
  - openml_suite: 99
    expect: {name: CC18}
    # The image datasets are most of the download, and each needs several gigabytes of memory.
    # exclude: [CIFAR_10, Devnagari-Script, Fashion-MNIST, mnist_784]

evaluation:
  split: random # As in the published suite.
  max_rows: 5000 # Of each training part. null uses every row.
