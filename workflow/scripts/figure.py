import shutil

from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.stages.job import Order, job

order = Order.read()
name, drawn = order.wildcards["figure"], order.path("drawn")
with job(order, f"Copying {name}", quiet=True) as output:
    known = (drawn / "names").read_text().split()
    if name not in known:
        raise EigenflowError(f"This data set has no figure '{name}'. {suggestion(name, known)}")
    shutil.copyfile(drawn / f"{name}.png", output.png)
    shutil.copyfile(drawn / f"{name}.svg", output.svg)
