from eigenflow.analysis.certainty import assess
from eigenflow.analysis.model import fit_model, projection_of
from eigenflow.analysis.model_file import save_model
from eigenflow.analysis.results import Decomposition, Products
from eigenflow.analysis.scoring import fitted_blocks, gather
from eigenflow.maths.scaling import Scaling
from eigenflow.presenting import tables
from eigenflow.presenting.rows import written
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Scoring the rows") as output:
    cleaned, scaling = cleaned_of(order), load(order, "scaling", Scaling)
    decomposition = load(order, "decomposition", Decomposition)
    settings = settings_of(order)
    projection = projection_of(scaling, decomposition, settings)
    model = fit_model(cleaned, projection, decomposition.spectrum, settings)
    save_model(model, output.model)
    done = {int(path.stem): path for shard in order.paths("shards") for path in shard.glob("*.npy")}
    blocks = written(fitted_blocks(cleaned.table, model, done), output.scores, output.diagnostics)
    scoring = gather(cleaned.table, model, blocks)
    save_record(output.scoring, scoring)
    for stem, sheet in tables.of_model(model).items():
        tables.write_sheet(getattr(output, stem), sheet)
    associations = tables.associations(scoring.unrotated, model.components)
    tables.write_sheet(output.associations, associations)
    moments, spectrum = load(order, "products", Products).moments, decomposition.spectrum
    certainty = assess(cleaned.table, moments, spectrum, model, scoring.sample)
    save_record(output.certainty, certainty)
    tables.write_sheet(output.intervals, tables.intervals(model, spectrum, certainty))
