"""Each kind of sentence, on a table where it holds and on a similar one where it does not."""

import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, factor_table, survey

from eigenflow import analyze


def rng(seed=0):
    return np.random.default_rng(seed)


def frame(rows=200, columns=8, factors=2, seed=0, noise=1.0):
    return pd.DataFrame(factor_table(seed, rows, columns, factors, noise)).add_prefix("x")


def counts(sizes):
    """Thirty samples of 60 genes, whose library sizes vary by `sizes` on a log scale."""
    means = np.exp(rng().normal(4, 1, 60) + 0.3 * factor_table(1, 30, 60, 1, 0.5))
    return rng().poisson(means * np.exp(sizes * rng(2).normal(size=(30, 1))))


def shifted(rows, by):
    table = frame()
    table.iloc[:rows] += by
    return table


def replicates(noise):
    table = frame(40, 30).loc[np.repeat(range(40), 3)] + noise * rng().normal(size=(120, 30))
    return table.assign(sample=[f"s{n}" for n in table.index]).reset_index(drop=True)


def rare_pair(rows):
    table = frame().assign(u=0.0, v=0.0)
    table.loc[: rows - 1, "u"] = rng().uniform(1, 2, rows)
    return table.assign(v=3 * table.u)


def handful_in_a_state(rows):
    table = frame(400).assign(state=np.resize(list("abcdefghij"), 400))
    table.loc[: rows - 1, "state"] = "island"
    table.iloc[:rows, :8] += np.resize([12, -12], 8)
    return table


def with_new_rows(change):
    def make(folder):
        frame(seed=0).assign(valve=0)[:100].assign(**change).to_csv(folder / "new.csv", index=False)
        return frame().assign(valve=0), {"project": folder / "new.csv"}

    return make


SUM = frame().assign(total=lambda t: t.x0 + t.x1)
NEAR = SUM.assign(total=SUM.total + 0.1 * rng().normal(size=200))
UNITS = frame().assign(x0=lambda t: 100 * t.x0)
GAPS = frame().mask(rng().random((200, 8)) < 0.02)
LABELS = pd.DataFrame({"id": survey().id, "site": "a"})
SPECTRA = 5 + rng().normal(size=(30, 1)) + frame(30, 80) / 20
# Its first 19 columns lie in 18 rows, so they cannot but be dependent.
SPARSE = frame(24, 60, 0).mask((np.arange(24)[:, None] >= 18) & (np.arange(60) < 19), 0)
# Forty rows break the relation of two columns, and have an ordinary share of PC1.
APART = frame(factors=1, noise=0.01).assign(x7=lambda t: t.x7 + np.resize([0.5, 0, 0, 0, 0], 200))
# The words, then a table that must get them and one that must not. A table may have settings.
SENTENCES = [
    ("None follows exactly from the others.", frame(), NEAR),
    ("from the others, but 1 nearly follows", NEAR, SUM),
    ("(total ≈ ", NEAR, SUM),
    ("Of these, 8 are linearly independent", SUM, frame()),
    ("is redundant: total (total = x0 + x1)", SUM, NEAR),
    ("but the rest is rounding", frame().assign(z=lambda t: 7 * t.x0).round(2), SUM),
    ("The rows bound its rank", frame(8, 30), frame(31, 30)),
    ("is constant: z", frame().assign(z=1.5), frame()),
    ("in too few rows to add a dimension: v", rare_pair(1), rare_pair(30)),
    ("v = 3 * u", rare_pair(30), rare_pair(1)),
    ("2 patterns stand out from noise", frame(), frame(factors=0)),
    ("No component stands out", frame(factors=0), frame()),
    ("The rank does not allow the 9", (frame(), {"components": 9}), (frame(), {"components": 8})),
    ("PC2 rises", frame(), frame(factors=1)),
    ("spread over many columns", frame(columns=90), frame()),
    ("A shortlist of ", frame(noise=0.1), frame(factors=0)),
    ("It takes all 8 columns", frame(factors=0), frame(noise=0.1)),
    ("units decide the result: x0", (UNITS, {"scale": False}), UNITS),
    ("units decide", (UNITS, {"scale": False}), (frame(), {"scale": False})),
    ("PC1 is little more than the rows' size", counts(1), counts(0)),
    ("`normalize: snv`", SPECTRA, frame(30, 80)),
    ("with the logarithms of their totals", (counts(2), {"transform": "log1p"}), counts(0.3)),
    ("normalize: snv", SPECTRA, SPECTRA.assign(x0=1e4 * SPECTRA.x0)),
    ("is redundant", frame(8, 30).assign(x2=lambda t: 2 * t.x0), SPARSE),
    ("PC1 rests on 37 rows", shifted(37, 40), shifted(37, 0)),
    ("PC1 rests", shifted(37, 40), APART),
    ("like a sampling weight", frame().assign(pw=SUM.x0**2), frame().assign(PW2=SUM.x0**2)),
    ("PC1 rests on 20 rows", shifted(20, 40), frame()),
    ("20 rows stand far apart", shifted(20, 40), np.exp(frame() / 3)),
    ("were left out of the fit", (shifted(20, 40), {"robust": True}), shifted(20, 40)),
    ("past limits set to flag 1% of ordinary rows", frame(2000), frame(20)),
    ("No row is past the limits", frame(20), frame(2000)),
    ("track group", survey(), survey().assign(group=np.resize(["u", "v"], 80))),
    ("No label is shown", survey().assign(group=np.resize(["u", "v"], 80)), survey()),
    ("tracks state", handful_in_a_state(40), handful_in_a_state(6)),
    ("taken as replicates", replicates(0.05), replicates(5)),
    ("replicates", replicates(0.05), (replicates(0.05), {"groups": "none"})),
    ("1 column is a label (group)", survey(), (survey(), {"target": "group"})),
    ("1 column is excluded (a)", (survey(), {"exclude": "a"}), survey()),
    ("only counts the rows (n)", frame().assign(n=range(200)), frame().assign(n=range(2, 202))),
    ("of the 1 analysed column", survey()[["a", "group"]].assign(z="x"), survey()),
    (
        "9 rows have no match",
        (survey(), {"metadata": LABELS[9:]}),
        (survey(), {"metadata": LABELS}),
    ),
    (
        "site looks like a code",
        frame().assign(site=np.resize([5, 7], 200)),
        frame().assign(site=SUM.x0**2),
    ),
    (
        "looks like a sampling weight",
        frame().assign(pweight=SUM.x0**2),
        frame().assign(weight=70 + SUM.x0**2),
    ),
    ("Cleaning filled", (GAPS, {"missing": "mean"}), (GAPS, {"missing": "drop_rows"})),
    ("Cleaning dropped", (GAPS, {"missing": "drop_rows"}), (GAPS, {"missing": "mean"})),
    ("The shortlist for predicting total has 2", (NEAR, {"target": "total"}), NEAR),
    (
        "have a significant relation to",
        (NEAR, {"target": "total"}),
        (frame(factors=0), {"target": "x0"}),
    ),
    (
        "No column has a significant",
        (frame(factors=0), {"target": "x0"}),
        (NEAR, {"target": "total"}),
    ),
    ("100 of the 100 new rows in new", with_new_rows({"x3": 40}), with_new_rows({})),
    ("most often for x3 (100)", with_new_rows({"x3": 40}), with_new_rows({"x4": 40})),
    ("a change in valve (100)", with_new_rows({"valve": 1}), with_new_rows({})),
    ("100 missing values were filled", with_new_rows({"x3": np.nan}), with_new_rows({})),
]


@pytest.mark.parametrize("words, holds, does_not", SENTENCES, ids=[case[0] for case in SENTENCES])
def test_a_sentence_appears_only_where_it_holds(words, holds, does_not, tmp_path):
    def text(case):
        case = case(tmp_path) if callable(case) else case
        table, settings = case if isinstance(case, tuple) else (case, {})
        return " ".join(analyze(table, **settings).findings)

    assert words in text(holds)
    assert words not in text(does_not)


def test_the_rows_size_comes_first_and_is_not_taken_for_a_label():
    table = pd.DataFrame(counts(1))
    table["cells"] = np.where(table.sum(axis=1) > table.sum(axis=1).median(), "T", "B")
    found = analyze(table, transform="log1p").findings
    assert "`normalize: total`" in found[0] and "PC1 tracks" not in " ".join(found)


@pytest.mark.parametrize("rows, classes", [(12, 3), (30, 6), (200, 25)])
def test_shuffled_labels_are_seldom_tracked(rows, classes):
    def is_tracked(seed):
        labels = {f"l{j}": rng([seed, j]).integers(classes, size=rows) for j in range(5)}
        table = np.exp(frame(rows, 20, 3, seed, 0.2)).assign(**labels)
        ranking = analyze(table, labels=list(labels), components=8)._analysis.scoring.ranking
        return any(label.tracked_by is not None for label in ranking)

    assert sum(map(is_tracked, range(30))) <= 1


def test_a_shortlist_of_breast_cancer_predicts_as_well_as_all_columns():
    analysis = analyze(ROOT / "data/breast_cancer.csv", target="diagnosis")
    scores = analysis.evaluation.score
    assert len(analysis.shortlist) <= 10 and scores["shortlist"] > scores["all columns"] - 0.01
    assert analysis.evaluation["columns"]["components"] == analysis.summary["components"]
    assert analysis.diagnostics.reason["153"].startswith("concavity_error = 0.396 (expected ")
    table = pd.read_csv(ROOT / "data/breast_cancer.csv")
    chosen, y = table[analysis.shortlist.index].assign(one=1), table.diagnosis == "benign"
    left = np.linalg.lstsq(chosen, y.astype(float))[1][0]
    assert analysis.shortlist.cumulative.iloc[-1] == pytest.approx(
        1 - left / len(y) / y.var(ddof=0)
    )


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(200, 12), (15, 40)])
def test_a_shortlist_without_a_target_reproduces_the_share_that_it_states(shape, scale):
    table = frame(*shape, 3, noise=0.4) * np.linspace(1, 3, shape[1])
    shortlist, centred = analyze(table, scale=scale).shortlist, table - table.mean()
    centred /= centred.std() if scale else 1

    def share(names):
        return 1 - np.linalg.lstsq(centred[names], centred)[1].sum() / np.sum(
            centred.to_numpy() ** 2
        )

    names = shortlist.index.tolist()
    np.testing.assert_allclose(
        shortlist.cumulative, [share(names[: n + 1]) for n in range(len(names))]
    )
    assert shortlist.cumulative.iloc[-1] >= 0.95 > shortlist.cumulative.iloc[-2]
    assert names[0] == max(table, key=lambda name: share([name]))


@pytest.mark.parametrize("groups", ["sample", None])
def test_replicates_do_not_leak_a_random_target(groups):
    table = replicates(0.05).assign(y=np.repeat(rng(5).normal(size=40), 3))
    grouped, naive = (analyze(table, target="y", groups=own) for own in (groups, "none"))
    assert grouped.evaluation.score.max() < 0.1 and naive.evaluation.score["all columns"] > 0.4
    assert len(grouped._analysis.kept_columns) <= 1 < len(naive._analysis.kept_columns)


def test_what_needs_attention_comes_first_and_the_rest_by_question():
    analysis = analyze(survey().assign(a=lambda table: 1000 * table.a), scale=False)
    grouped = analysis.summary["findings_by_question"]
    assert list(grouped)[:2] == ["Needs your attention", "How many dimensions are there?"]
    assert analysis.findings == [sentence for own in grouped.values() for sentence in own]
    assert "not scaled" in analysis.findings[0] and "Do the groups differ?" in repr(analysis)


def test_a_row_of_one_value_is_unusual_for_that():
    rng = np.random.default_rng(0)
    votes = np.sign(
        np.outer(rng.choice([-1, 1], 300), np.arange(60) % 2 * 5) + rng.normal(2, 1, (300, 60))
    )
    votes[7] = 0
    assert (
        analyze(votes, components=1).diagnostics.reason.iloc[7]
        == "the value 0 in 60 of the 60 columns"
    )


def test_a_common_value_is_explained_by_the_one_that_it_clashes_with():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["no", "yes"], (600, 1)).repeat(6, axis=1)).add_prefix("has")
    table.iloc[0] = ["no", *["yes"] * 5]
    reason = analyze(table, components=1).diagnostics.reason.iloc[0]
    assert re.match(r"(has0=no|not has0=yes) \(unexpected with has[1-5]=yes\)", reason)


def test_a_cause_of_few_alarms_is_not_called_the_most_frequent(tmp_path):
    table = frame(500).assign(still=0.0)
    new = table[:60].copy()
    new.iloc[1:, -2] += 50
    new.iloc[0, -1] = 1
    new.to_csv(tmp_path / "new.csv", index=False)
    text = next(
        s for s in analyze(table, project=tmp_path / "new.csv").findings if "flagged as" in s
    )
    assert f"most often for {table.columns[-2]} (" in text and "still" not in text
