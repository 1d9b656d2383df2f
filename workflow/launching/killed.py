import sys

from eigenflow.base.errors import killed_by
from eigenflow.folder.session import say_at_end
from eigenflow.stages.job import Order

order = Order.read()
say_at_end(f"Error in '{order.name}': {killed_by(order.script, int(sys.argv[2]))}")
