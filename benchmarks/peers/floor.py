"""The least that a run in flat memory does, on bare libraries. Usage: TABLE.csv.

It decodes the file once, keeps a copy for the second pass, writes the scores and two figures, and
takes the checksums of the input and the scores. It checks nothing and explains nothing, and its
copy is in single precision, so an exact run has more to do.
"""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import polars.selectors as cs
import pyarrow.parquet as pq
from figures import draw
from threadpoolctl import threadpool_limits


def checksum(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


threadpool_limits(1)  # polars and the checksum keep the cores busy
pending = ThreadPoolExecutor(1).submit(checksum, sys.argv[1])
products, sums, rows, blocks = 0, 0, 0, 0
for batch in pl.scan_csv(sys.argv[1]).collect_batches(chunk_size=50_000):
    numbers = batch.select(cs.numeric()).to_numpy()
    products, sums = products + numbers.T @ numbers, sums + numbers.sum(axis=0)
    np.save(f"{blocks}.npy", numbers.astype(np.float32))
    batch.select(~cs.numeric()).write_ipc(f"{blocks}.arrow")
    rows, blocks = rows + len(batch), blocks + 1
pending.result()

covariance = (products - np.outer(sums, sums) / rows) / (rows - 1)
deviations = np.sqrt(covariance.diagonal())
values, vectors = np.linalg.eigh(covariance / np.outer(deviations, deviations))
shares, weights = values[::-1][:10] / len(values), vectors[:, ::-1][:, :10] / deviations[:, None]


def scored(block: int) -> pl.DataFrame:
    scores = np.load(f"{block}.npy", "r") @ weights - sums / rows @ weights
    return pl.DataFrame([*pl.read_ipc(f"{block}.arrow"), *pl.DataFrame(scores)])


first = scored(0)
options = {"compression": None, "use_dictionary": False, "write_statistics": False}
with pq.ParquetWriter("scores.parquet", first.to_arrow().schema, **options) as writer:
    for frame in ThreadPoolExecutor(1).map(scored, range(blocks), buffersize=2):
        writer.write_table(frame.to_arrow())
pending = ThreadPoolExecutor(1).submit(checksum, "scores.parquet")
draw(shares, first.select(cs.numeric()).to_numpy())
np.save("shares.npy", shares)
pending.result()
