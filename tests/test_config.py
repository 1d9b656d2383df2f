"""The config is checked before any work."""

import pytest
import yaml
from support import ROOT, configure, snakemake

from eigenflow.errors import EigenflowError
from eigenflow.planning.config import DEFAULTS, check_config, schema


@pytest.mark.parametrize(
    "entry, words",
    [
        (
            "{name: x, source: a, compnents: 2}",
            "'x' has the unknown key 'compnents'. Did you mean 'components'",
        ),
        ("{name: x, sorce: a}", "Did you mean 'source'"),
        (
            "{name: x, source: a, pivot: {index: a, colums: b, values: c}}",
            "`pivot`.*Did you mean 'columns'",
        ),
        ("{name: x, source: [{url: 'http://127.0.0.1/a', sha265: b}]}", "Did you mean 'sha256'"),
        ("{name: x, source: {url: 'http://127.0.0.1/a'}}", "sha256"),
        ("{name: x, source: a, missing: drop}", "Did you mean 'drop_rows'"),
        ("{name: x, source: a, components: 1.5}", "a count, a fraction"),
        ("{name: x, source: a, components: 0}", "a count, a fraction"),
        ("{name: x, source: a, scale: maybe}", "true or false"),
        ("{name: ../x, source: a}", "a folder name"),
        ("{name: x, source: a}, {name: X, source: b}", "2 data sets named"),
        ("{source: a}", "data set 1 is incomplete"),
    ],
)
def test_refusals(entry, words):
    with pytest.raises(EigenflowError, match=words):
        check_config(yaml.safe_load(f"datasets: [{entry}]"))


def test_schema_defaults_and_docs_name_the_same_keys():
    definitions = schema()["$defs"]
    keys = definitions["dataset"]["properties"]
    assert set(keys) == {"name", "source", *DEFAULTS}
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    nested = [
        *definitions["read"]["properties"],
        *keys["figures"]["properties"],
        *keys["selection"]["properties"],
    ]
    assert [key for key in [*keys, *nested] if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    "entry, words",
    [
        ({"source": "a.csv", "scael": True}, "Did you mean 'scale'?"),
        ({"source": "{a}.csv"}, "Rename {a}.csv"),
        ({"source": "a.csv"}, "There is no file a.csv"),
    ],
)
def test_the_workflow_stops_before_any_job(tmp_path, entry, words):
    configure(tmp_path, entry)
    assert words in snakemake(tmp_path, check=False)
    assert not (tmp_path / "work").exists()
