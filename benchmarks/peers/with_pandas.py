"""The script that an expert would write: scores and two figures. Usage: TABLE."""

import sys

import numpy as np
import pandas as pd
from figures import draw
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1]) if sys.argv[1].endswith(".csv") else pd.read_parquet(sys.argv[1])
pca = PCA(10)
scores = pca.fit_transform(StandardScaler().fit_transform(table.select_dtypes("number")))
frame = pd.DataFrame(scores, columns=[f"PC{k + 1}" for k in range(10)])
table.select_dtypes(exclude="number").join(frame).to_parquet("scores.parquet")
draw(pca.explained_variance_ratio_, scores[:: max(len(scores) // 50_000, 1)])
np.save("shares.npy", pca.explained_variance_ratio_)
