"""The same out of core, with dask-ml. Usage: TABLE.parquet."""

import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask_ml.decomposition import PCA
from dask_ml.preprocessing import StandardScaler
from figures import draw

table = dd.read_parquet(sys.argv[1]).to_dask_array(lengths=True)
pca = PCA(10, svd_solver="full")
scores = pca.fit_transform(StandardScaler().fit_transform(table))
dd.from_dask_array(scores, columns=[f"PC{k + 1}" for k in range(10)]).to_parquet("scores")
points = pd.read_parquet("scores", columns=["PC1", "PC2"]).to_numpy()
draw(pca.explained_variance_ratio_, points[:: max(len(points) // 50_000, 1)])
np.save("shares.npy", pca.explained_variance_ratio_)
