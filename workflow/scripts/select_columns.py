from eigenflow.analysis.results import Dimension
from eigenflow.analysis.screening import screen
from eigenflow.presenting import tables
from eigenflow.presenting.rows import write_selected
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Judging the columns against the target") as output:
    table, redundant = cleaned_of(order).table, load(order, "dimension", Dimension).redundant
    screening = screen(table, settings_of(order).selection, redundant)
    save_record(output.screening, screening)
    tables.write_sheet(output.selection, tables.selection(table.columns, screening))
    write_selected(output.selected, table, screening.kept(table.columns))
