from eigenflow.stages.job import Order, job
from eigenflow.tables.frames import parquet_frames, write_csv

order = Order.read()
with job(order, f"Writing {order.wildcards['table']}.csv") as output:
    write_csv(output.csv, parquet_frames(order.path("parquet")))
