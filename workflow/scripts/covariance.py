from itertools import chain

from eigenflow.analysis.decomposition import products_of
from eigenflow.maths.moments import Moments, merged
from eigenflow.maths.scaling import Scaling
from eigenflow.stages.inputs import cleaned_of, load, load_path
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Computing the covariances") as output:
    cleaned, scaling = cleaned_of(order), load(order, "scaling", Scaling)
    shards = (load_path(path, object) for path in order.paths("shards"))
    measured = (shard for shard in shards if isinstance(shard, Moments))
    first = next(measured, None)
    moments = merged(chain([first], measured)) if first else cleaned.moments
    save_record(output.products, products_of(cleaned.table, moments, scaling, cleaned.doubt))
