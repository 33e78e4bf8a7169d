# Run from the checkout: conda env create -f environment.yml
name: metaselect
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # Snakemake is not on conda-forge, and one installer for all keeps the versions as pinned.
  - pip:
      - -c constraints.txt
      - -e .[test]
