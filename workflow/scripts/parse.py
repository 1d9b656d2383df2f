from eigenflow.reading.files import parse_file
from eigenflow.reading.instructions import Instructions
from eigenflow.stages.inputs import RECORD, settings_of, sources_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record
from eigenflow.tables.stores import Store

order = Order.read()
files, read = next(sources_of(order))
with job(order, f"Reading {files[0].name}") as output:
    parsed = parse_file(files, Instructions.of(settings_of(order), read), Store(output.folder))
    save_record(output.folder / RECORD, parsed)
