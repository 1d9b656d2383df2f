# The jobs' libraries, for `snakemake --software-deployment-method conda` in a clone.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - beautifulsoup4
  - h5py
  - jinja2
  - matplotlib-base
  - numpy
  - pandas
  - plotly
  - polars >=2.2,<3
  - pooch
  - pyarrow
  - pyreadstat
  - python-calamine
  - pyyaml
  - scikit-learn
  - scipy
  - threadpoolctl
  - tqdm
  - xopen
  - backports.zstd
