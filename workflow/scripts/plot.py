import shutil
from pathlib import Path

from eigenflow.presenting.figures.catalogue import catalogue
from eigenflow.presenting.figures.drawing import save_figures
from eigenflow.stages.gathering import analysis_of
from eigenflow.stages.inputs import RECORD
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Drawing the figures") as output:
    analysis, folder = analysis_of(order), output.drawn
    entries = catalogue(analysis)
    save_record(output.excerpts, analysis.excerpts)
    folder.mkdir()
    save_figures(entries, analysis, folder, order.threads)
    save_record(folder / RECORD, [entry.plain() for entry in entries])
    (folder / "names").write_text("".join(f"{entry.name}\n" for entry in entries))
    for entry in entries:  # for snakemake --report
        (folder / f"{entry.name}.txt").write_text(entry.caption, "utf-8")
    for key, path in order.output.items():
        if path.endswith((".png", ".svg")):
            shutil.copyfile(folder / Path(path).name, getattr(output, key))
