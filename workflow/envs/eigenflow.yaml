# The jobs' libraries, for `snakemake --software-deployment-method conda` in a clone.
channels:
  - conda-forge
dependencies:
  - python =3.14
  - pip
  # conda-forge lags behind the releases that eigenflow needs, so pip supplies the libraries.
  - pip:
      - beautifulsoup4>=4.15
      - jinja2>=3.1
      - jsonschema>=4.26
      - llvmlite>=0.50
      - matplotlib>=3.11
      - numpy>=2.6
      - pandas>=3.1
      - pillow>=13.1
      - plotly>=7.3,<8
      - polars>=2.2,<3
      - pooch>=1.9
      - pyarrow>=27.0
      - python-calamine>=0.12
      - pyyaml>=6.0
      - scikit-learn>=1.10
      - scipy>=1.18
      - threadpoolctl>=3.8
      - tqdm>=4.70
      - xopen>=2.1
      - h5py>=3.16
      - pyreadstat>=1.3
