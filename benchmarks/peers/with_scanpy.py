"""Normalise, log and PCA with scanpy: scores and two figures. Usage: TABLE.h5ad [GENES]."""

import sys

import numpy as np
import pandas as pd
import scanpy
from figures import draw
from sklearn.utils.sparsefuncs import mean_variance_axis

cells = scanpy.read_h5ad(sys.argv[1])
scanpy.pp.normalize_total(cells)
scanpy.pp.log1p(cells)
if len(sys.argv) > 2:
    variances = mean_variance_axis(cells.X, 0)[1]
    cells = cells[:, np.sort(np.argsort(-variances)[: int(sys.argv[2])])].copy()
scanpy.pp.pca(cells, 50)
scores, shares = cells.obsm["X_pca"], cells.uns["pca"]["variance_ratio"]
pd.DataFrame(scores, columns=[f"PC{k + 1}" for k in range(50)]).to_parquet("scores.parquet")
draw(shares, scores[:50_000])
np.save("shares.npy", shares)
