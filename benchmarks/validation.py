"""SHACL on columns, beside PyPI's `shacl` and pySHACL, on the same subscribers and shapes.

The peers get a sample, as N-Triples, so all are compared by subscribers a second. Everyone's time
includes reading the subscribers from a file and leaves out starting Python.
"""

import shutil
from importlib.util import find_spec
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import Timing
from ontomine.ontology.loading import load
from ontomine.project import Project
from ontomine.shapes.files import validate_files
from ontomine.shapes.report import Report, summarise
from ontomine.shapes.validator import Validator
from ontomine.store import files


def run(bench):
    clean = bench.project(1_000_000)
    ours, half_bad = (_ours(bench, folder) for folder in (clean, _spoilt(bench, clean)))
    rows = ours.value.subscribers
    bench.report(f"SHACL, {rows:,} subscribers from Parquet", f"{ours}; {_rate(rows, ours)}")
    bench.compare(f"SHACL, {half_bad.value.set_aside:,} of them bad", half_bad, "clean", ours)

    if find_spec("shacl") is None:
        bench.skip("SHACL, beside shacl", "needs the PyPI package shacl")
    else:
        import shacl

        data, shapes, sample = _as_rdf(bench, clean, bench.size(20_000))
        theirs = bench.time(lambda: shacl.Shapes.from_file(str(shapes)).validate_file(str(data)))
        on_rdf = bench.time(lambda: validate_files(data, shapes)[0])
        assert theirs.value.conforms != on_rdf.value.failed
        _beside(bench, ours, "shacl", theirs, sample)
        bench.compare(f"SHACL, {sample:,} subscribers from N-Triples", on_rdf, "shacl", theirs)

    import pyshacl

    data, shapes, sample = _as_rdf(bench, clean, bench.size(1_000))
    theirs = bench.time(lambda: pyshacl.validate(str(data), shacl_graph=str(shapes)))
    _beside(bench, ours, "pySHACL", theirs, sample)

    whole = bench.command("validate", clean, status=int(ours.value.failed))
    bench.report("`validate` as a whole process, reasoning included", whole)


def _workspace(bench, folder):
    return Project.open(folder, bench.folder()).workspace()


def _knowledge(work):
    """The triples of the shapes and of the ontology."""
    sections = work.settings.shapes, work.settings.ontology
    return [load([work.path(name) for name in names]).triples for names in sections]


def _ours(bench, folder):
    work = _workspace(bench, folder)
    (shapes, catalogue), names, source = _knowledge(work), work.names, work.source

    def validate():
        validator = Validator(shapes, catalogue, names, work.subscriber_class, source)
        report = Report([*source.cases.map(_part, validator), validator.check_catalogue()])
        report.text(names)
        return report

    return bench.time(validate, repeat=3)


def _part(cases, validator):
    checked = validator.check(cases)
    return summarise(cases, [*cases.findings, *checked.findings], checked.focus_counts)


def _spoilt(bench, project):
    """A copy in which every other subscriber has a negative count."""
    folder = bench.folder() / "spoilt"
    shutil.copytree(project, folder, ignore=shutil.ignore_patterns("subscribers.*", "results"))
    source = pq.ParquetFile(project / "subscribers.parquet")
    schema = source.schema_arrow
    name = next(field.name for field in reversed(schema) if pa.types.is_signed_integer(field.type))
    with pq.ParquetWriter(folder / "subscribers.parquet", schema) as writer:
        for number in range(source.num_row_groups):
            table = source.read_row_group(number)
            values = table[name].fill_null(0).to_numpy()
            values = pa.array(np.where(np.arange(len(values)) % 2, -1, values), table[name].type)
            writer.write_table(table.set_column(schema.get_field_index(name), name, values))
    return folder


def _as_rdf(bench, project, rows):
    """The catalogue and the first subscribers in one file, the shapes in another."""
    work, folder = _workspace(bench, project), bench.folder()
    (shapes, catalogue), cases = _knowledge(work), work.source.cases[0]
    cases = cases.select(np.arange(len(cases)) < rows)
    files.write(folder / "data.nt", chain(catalogue, cases.triples()), {})
    files.write(folder / "shapes.ttl", shapes, {})
    return folder / "data.nt", folder / "shapes.ttl", len(cases)


def _rate(rows: int, timing: Timing) -> str:
    return f"{rows / timing.seconds:,.0f} subscribers/s"


def _beside(bench, ours, peer, theirs, sample):
    rows = ours.value.subscribers
    ratio = (rows / ours.seconds) / (sample / theirs.seconds)
    figures = f"{_rate(rows, ours)}; {peer} {_rate(sample, theirs)} on {sample:,}"
    bench.report(f"SHACL, beside {peer}", f"{figures}; {ratio:,.0f}× as fast")
