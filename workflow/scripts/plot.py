from types import SimpleNamespace

from eigenflow.figures.results import Results
from eigenflow.stages.job import Order, job
from eigenflow.stages.plot import plot

order = Order.read()
with job(order, "Drawing the figures") as output:
    results = Results(SimpleNamespace(**order.input), order.params["settings"])
    plot(results, order.threads, output)
