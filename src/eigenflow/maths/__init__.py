"""The mathematics. It sees arrays only: no paths, config or Snakemake."""
