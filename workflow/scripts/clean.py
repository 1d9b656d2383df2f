from eigenflow.analysis.robust import without_gross_outliers
from eigenflow.cleaning.build import clean
from eigenflow.reading.files import parse_file
from eigenflow.reading.instructions import Instructions
from eigenflow.stages.inputs import RECORD, load_path, settings_of, sources_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record
from eigenflow.tables.stores import Store

order = Order.read()
with job(order, "Cleaning") as output:
    store = Store(output.cleaned)
    files = [file for folder in order.paths("parsed") for file in load_path(folder, list)]
    metadata = [
        parse_file(paths, Instructions.for_metadata(read), Store())
        for paths, read in sources_of(order)
    ]
    settings = settings_of(order)
    cleaned = clean(files, metadata, settings, store)
    save_record(output.cleaned / RECORD, without_gross_outliers(cleaned, settings, store))
