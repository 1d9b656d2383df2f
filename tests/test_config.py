"""The config is checked before any work."""

import json
import re

import pytest
import yaml
from support import ROOT, configure, snakemake

from eigenflow.base.errors import EigenflowError
from eigenflow.cli.arguments import build_parser
from eigenflow.cli.options import given_settings
from eigenflow.settings.checking import check_config, schema
from eigenflow.settings.document import as_written, parse_config
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import build, plain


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


def keys_in(rules):
    for key, inner in rules.get("properties", {}).items():
        yield key
        yield from keys_in(inner)


def test_the_docs_name_every_key():
    whole, page = schema(), (ROOT / "docs/configuration.md").read_text("utf-8")
    keys = {*keys_in(whole["properties"]["datasets"]["items"]), *keys_in(whole["$defs"]["file"])}
    assert len(keys) > 40
    assert [key for key in keys if not re.search(rf"[`{{ ]{key}[`,}}]", page)] == []


def test_settings_survive_being_written_out():
    for settings in check_config(yaml.safe_load((ROOT / "config.yaml").read_text())):
        assert build(Settings, json.loads(json.dumps(plain(settings)))) == settings


def test_options_follow_from_the_settings():
    words = "run t.csv --near-r2 0.9 --no-scale --labels a,b --min-share 0.1 --skip-rows 2"
    assert given_settings(build_parser().parse_args(words.split())) == {
        "near_r2": 0.9,
        "scale": False,
        "labels": ["a", "b"],
        "selection.min_share": 0.1,
        "read.skip_rows": 2,
    }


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


WRITTEN = """
datasets:
  - name: 007
    source: t.csv
    read: {sheet: 01}
    labels: [no, 1.10, 2026-01-31]
    recode: {Yes: 1, No: 2, 0: null, Off: 1e-3}
    scale: no
    outlier_level: 1e-3
"""


def test_what_the_user_wrote_is_what_counts(tmp_path):
    (tmp_path / "c.yaml").write_text(WRITTEN)
    (settings,) = check_config(as_written(yaml.safe_load(WRITTEN), [tmp_path / "c.yaml"]))
    assert (settings.name, settings.read.sheet) == ("007", "01")
    assert settings.labels == ["no", "1.10", "2026-01-31"]
    assert settings.recode == {"Yes": 1, "No": 2, "0": None, "Off": 0.001}
    assert (settings.scale, settings.outlier_level) == (False, 0.001)


def test_a_repeated_key_is_named():
    with pytest.raises(EigenflowError, match="line 10.*'scale' is there twice"):
        parse_config(f"{WRITTEN}    scale: yes\n", "c.yaml")


def test_merged_entries_give_way_to_an_entrys_own():
    text = "datasets:\n- &a {name: a, source: t.csv, scale: no}\n- {<<: *a, name: b}"
    assert [(s.name, s.scale) for s in check_config(parse_config(text, ""))] == [
        ("a", False),
        ("b", False),
    ]
