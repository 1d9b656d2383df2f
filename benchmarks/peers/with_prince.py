"""Factor analysis of mixed data with prince: scores and two figures. Usage: TABLE.csv."""

import sys

import numpy as np
import pandas as pd
import prince
from figures import draw

table = pd.read_csv(sys.argv[1])
famd = prince.FAMD(n_components=10, random_state=0)
scores = famd.fit_transform(table).add_prefix("PC")
scores.to_parquet("scores.parquet")
shares = np.asarray(famd.percentage_of_variance_) / 100
draw(shares, scores.to_numpy()[:: max(len(scores) // 50_000, 1)])
np.save("eigenvalues.npy", famd.eigenvalues_)
