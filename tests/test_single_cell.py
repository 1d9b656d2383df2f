"""10x's and AnnData's files."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from support import cleaned

from eigenflow import EigenflowError

COUNTS = np.random.default_rng(0).poisson(3, (12, 5))
GENES, CELLS = [f"g{n}" for n in range(5)], [f"c{n}" for n in range(12)]
TYPES = ["Gene Expression"] * 4 + ["Antibody Capture"]


def write_10x(folder, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    io.mmwrite(folder / f"{prefix}matrix.mtx", sparse.coo_array(COUNTS.T))
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(CELLS))
    features = pd.DataFrame({"id": GENES, "name": GENES, "type": TYPES})
    features.to_csv(folder / f"{prefix}features.tsv", sep="\t", header=False, index=False)


@pytest.mark.parametrize(
    "kind, part", [(None, slice(4)), ("antibody capture", slice(4, 5)), ("all", slice(5))]
)
def test_features_of_one_type_are_read(tmp_path, kind, part):
    write_10x(tmp_path)
    found = cleaned(tmp_path, read={"feature_type": kind} if kind else {})
    assert found.numbers.tolist() == COUNTS[:, part].tolist() and list(found.labels) == ["barcode"]


def test_several_samples_get_a_label(tmp_path):
    for name in ("liver", "lung"):
        write_10x(tmp_path / "runs" / name / "outs/filtered_feature_bc_matrix")
        write_10x(tmp_path / "flat", f"{name}_")
    for source in (tmp_path / "runs/*/outs/filtered*", tmp_path / "flat"):
        assert cleaned(source).labels["sample"] == ["liver"] * 12 + ["lung"] * 12


def test_a_matrix_without_its_names_is_asked_about(tmp_path):
    write_10x(tmp_path)
    (tmp_path / "features.tsv").unlink()
    with pytest.raises(EigenflowError, match="features.tsv.*transpose"):
        cleaned(tmp_path)
    assert cleaned(tmp_path, transpose=True).numbers.tolist() == COUNTS.tolist()


def test_integers_may_have_exponents(tmp_path):
    lines = ["%%MatrixMarket matrix coordinate integer general", "2 2 2", "1 1 1e+05", "2 2 3"]
    (tmp_path / "t.mtx").write_text("\n".join(lines))
    assert cleaned(tmp_path / "t.mtx").numbers.tolist() == [[100_000, 0], [0, 3]]


@pytest.fixture
def h5py():
    return pytest.importorskip("h5py")


def test_cell_rangers_h5(tmp_path, h5py):
    cells = sparse.csr_array(COUNTS)
    with h5py.File(tmp_path / "t.h5", "w") as file:
        parts = {"data": cells.data, "indices": cells.indices, "indptr": cells.indptr}
        texts = {"barcodes": CELLS, "features/id": GENES, "features/name": GENES}
        for name, values in (texts | {"features/feature_type": TYPES}).items():
            parts[name] = np.array(values, "S")
        for name, values in parts.items():
            file[f"matrix/{name}"] = values
    found = cleaned(tmp_path / "t.h5")
    assert (found.numbers.tolist(), found.labels["barcode"]) == (COUNTS[:, :4].tolist(), CELLS)


@pytest.fixture
def write_h5ad(tmp_path, h5py):
    def write(matrices):
        with h5py.File(tmp_path / "t.h5ad", "w") as file:
            for side, names, columns in (("obs", CELLS, ["kind"]), ("var", GENES, [])):
                file[f"{side}/_index"] = np.array(names, "S")
                file[side].attrs.update({"_index": "_index", "column-order": columns})
            file["obs/kind"], file["obs/__categories/kind"] = [0, 1] * 6, np.array(["B", "T"], "S")
            file["obs/kind"].attrs["categories"] = file["obs/__categories/kind"].ref
            file.update(matrices)
        return tmp_path / "t.h5ad"

    return write


def test_layers_booleans_and_the_first_categoricals(write_h5ad):
    found = cleaned(write_h5ad({"layers/seen": COUNTS > 2}))
    assert (found.numbers.tolist(), found.labels["kind"]) == ((COUNTS > 2).tolist(), ["B", "T"] * 6)
    with pytest.raises(EigenflowError, match="no X. Choose one of a, b"):
        cleaned(write_h5ad({"layers/a": COUNTS, "layers/b": COUNTS}))


def test_logarithms_are_not_logged_again(write_h5ad):
    logged = np.log1p(100 * COUNTS / COUNTS.sum(axis=1, keepdims=True))
    path = write_h5ad({"X": logged, "layers/counts": COUNTS})
    with pytest.raises(EigenflowError, match="log1p values already.*counts"):
        cleaned(path, transform="log1p")
    found = cleaned(path, transform="log1p", read={"layer": "counts"})
    np.testing.assert_allclose(found.numbers, np.log1p(COUNTS))


def test_an_object_with_anndatas_attributes():
    class Data(SimpleNamespace):
        obs, var = pd.DataFrame({"dose": range(12)}, CELLS), pd.DataFrame(index=GENES)
        layers, uns, raw = {"twice": sparse.csr_array(2 * COUNTS)}, {}, None

        def to_memory(self, copy):
            return Data(X=self.X.copy())

    found = cleaned(Data(X=COUNTS), read={"layer": "twice"})
    assert (found.columns, found.labels["cell"]) == (GENES, CELLS)
    assert found.numbers.tolist() == (2 * COUNTS).tolist()
