from eigenflow.reading.files import parse_file
from eigenflow.reading.instructions import Instructions
from eigenflow.stages.inputs import RECORD, settings_of, sources_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record
from eigenflow.tables.stores import Store

order = Order.read()
sources = list(sources_of(order))
others = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
with job(order, f"Reading {sources[0][0][0].name}{others}") as output:
    settings, store = settings_of(order), Store(output.folder)
    parsed = [
        parse_file(files, Instructions.of(settings, read), store.within(str(number)))
        for number, (files, read) in enumerate(sources)
    ]
    if any(file.had_mark_in_doubt for file in parsed):
        order.depend_on_rare_settings()
    save_record(output.folder / RECORD, parsed)
