"""Every public function can be pinned, with every kind of argument, and no change in its result gets through."""

import dataclasses
import doctest
import functools
import gzip
import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import involbp
import metafeatures
from omicport import InputError, assert_matches, record

pytestmark = pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")

FUNCTIONS = [
    getattr(package, name)
    for package in (involbp, metafeatures)
    for name in package.__all__
    if inspect.isfunction(getattr(package, name)) and name != "annotate"
]

rng = np.random.default_rng(0)
GENES = pd.DataFrame(rng.normal(size=(30, 40)), [f"g{row}" for row in range(30)], [f"s{n}" for n in range(40)])
GENES.iloc[:12] += 3 * rng.normal(size=40)
TRAITS = pd.DataFrame({"age": rng.integers(30, 80, 40), "site": ["a", "b", None, "b"] * 10}, GENES.columns)
X = pd.DataFrame(rng.gamma(5, size=(30, 12)), GENES.columns[:30], [f"miR-{n}" for n in range(12)])
y = pd.Series([0, 1] * 15, X.index)
EXTERNAL = (pd.DataFrame(rng.gamma(5, size=X.shape), columns=X.columns), y.to_numpy())


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_the_calls_in_each_functions_examples_can_be_pinned(function, tmp_path):
    path = tmp_path / "run.rds"

    def pinned(*args, **kwargs):
        result = record(path, function, *args, **kwargs)
        assert_matches(path)
        assert_matches(path, function, *args, **kwargs)
        return result

    namespace = dict(vars(inspect.getmodule(function)))
    for example in doctest.DocTestParser().get_examples(function.__doc__):
        if example.exc_msg is None:
            namespace[function.__name__] = pinned
            exec(example.source, namespace)
    assert path.exists(), "its docstring has no example that calls it"


def test_annotate_is_no_analysis(tmp_path):
    with pytest.raises(InputError, match="only copies a result"):
        record(tmp_path / "run.rds", metafeatures.annotate, None, None)


def nudged(value):
    """Copies of a result, each with one of its numbers or names changed."""
    if isinstance(value, involbp.InvOLBPModel):
        yield involbp.fit_inv_olbp(X, 1 - y)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if field.init and field.name not in ("changes", "runs", "seeds"):
                for other in nudged(getattr(value, field.name)):
                    yield dataclasses.replace(value, **{field.name: other})
    elif isinstance(value, tuple | list) and value:
        yield from (type(value)([*value[:-1], other]) for other in nudged(value[-1]))
    elif isinstance(value, dict) and value:
        last = list(value)[-1]
        yield from (value | {last: other} for other in nudged(value[last]))
    elif isinstance(value, pd.DataFrame) and value.size:
        for column in range(value.shape[1]) if value.dtypes.nunique() > 1 else [0]:
            for other in nudged(value.iloc[:, column]):
                changed = value.copy()
                changed.isetitem(column, other)
                yield changed
    elif isinstance(value, pd.Series | pd.Index | np.ndarray) and value.size:
        changed = np.array(value, dtype=object)
        changed.flat[-1] = next(nudged(changed.flat[-1]), 1)
        yield pd.Series(changed, value.index) if isinstance(value, pd.Series) else changed
    elif isinstance(value, str):
        yield value + "'"
    elif isinstance(value, bool | np.bool_):
        yield not value
    elif isinstance(value, int | float | np.number):
        yield value + 1e-5 if np.isfinite(value) else 0.0


def scan(samples):
    return metafeatures.scan_attractors(GENES.iloc[:, samples])


@pytest.mark.parametrize(
    "call",
    [
        lambda: (involbp.validate, (X, y), {"repeats": 2, "permutations": 5, "external": EXTERNAL}),
        lambda: (metafeatures.consensus, ({"a": scan(slice(20)), "b": scan(slice(20, 40))},), {}),
        lambda: (metafeatures.project, (GENES, scan(slice(20))), {}),
        lambda: (metafeatures.collapse_probes, (GENES, dict.fromkeys(GENES.index[:12], "A")), {}),
        lambda: (metafeatures.find_attractor, (GENES, "g1"), {}),
        lambda: (metafeatures.assess, (scan(slice(40)), GENES), {}),
        lambda: (metafeatures.enrich, (scan(slice(40)), {"set": set(GENES.index[:10])}), {}),
        lambda: (metafeatures.associate, (scan(slice(40)), TRAITS), {}),
    ],
    ids=["validate", "consensus", "project", "collapse_probes", "find_attractor", "assess", "enrich", "associate"],
)
def test_a_change_anywhere_in_a_result_is_caught(call, tmp_path, monkeypatch):
    function, args, kwargs = call()
    result = record(tmp_path / "run.rds", function, *args, **kwargs)
    assert_matches(tmp_path / "run.rds", function, *args, **kwargs)
    package = involbp if function is involbp.validate else metafeatures
    changed_results = list(nudged(result))
    assert changed_results
    for changed in changed_results[:: 1 + len(changed_results) // 30]:  # each takes a replay
        monkeypatch.setattr(package, function.__name__, functools.wraps(function)(lambda given=changed, **_: given))
        with pytest.raises(AssertionError, match="first differs at"):
            assert_matches(tmp_path / "run.rds")


@pytest.mark.parametrize("column", ["p_value", "fdr"])
@pytest.mark.parametrize("numbers_only", [False, True])
def test_tiny_p_values_are_told_apart(column, numbers_only, tmp_path, monkeypatch):
    def enrich_giving(p_value):
        table = pd.DataFrame({"set": ["a", "b", "c"], column: [p_value, 0, np.nan]})
        table = table[[column]] if numbers_only else table
        monkeypatch.setattr(metafeatures, "enrich", functools.wraps(metafeatures.enrich)(lambda *_, **__: table))

    enrich_giving(1e-40)
    record(tmp_path / "run.rds", metafeatures.enrich, [], {})
    enrich_giving(1e-40 * (1 + 1e-9))
    assert_matches(tmp_path / "run.rds")
    for changed in (1e-12, 1.01e-40, 0):
        enrich_giving(changed)
        with pytest.raises(AssertionError, match=f"log10 of {column}"):
            assert_matches(tmp_path / "run.rds")


def test_a_name_that_is_not_unicode_is_refused_by_name(tmp_path):
    misread = b"caf\xe9".decode(errors="surrogateescape")
    with pytest.raises(InputError, match=r"'caf\\udce9' is not valid Unicode"):
        record(tmp_path / "run.rds", metafeatures.knnimpute, GENES.rename(index={"g1": misread}))
    with pytest.raises(InputError, match="not valid Unicode"):
        record(tmp_path / "run.rds", involbp.fit_inv_olbp, X.rename(columns={"miR-1": misread}), y)
    assert not list(tmp_path.iterdir())


def test_a_changed_scan_is_caught_as_an_input(tmp_path):
    record(tmp_path / "run.rds", metafeatures.project, GENES, scan(slice(40)))
    with pytest.raises(AssertionError, match=r"inputs: signatures\.attractors\[0\]\.mi"):
        assert_matches(tmp_path / "run.rds", metafeatures.project, GENES, metafeatures.scan_attractors(GENES**3))


@pytest.mark.parametrize("function", [metafeatures.find_attractor, metafeatures.mutual_information])
def test_sparse_input_is_stored_sparse_and_matches_its_dense_form(function, tmp_path):
    path, dense = tmp_path / "run.rds", GENES.clip(lower=0).to_numpy(np.float32)
    record(path, function, sparse.csc_matrix(dense), dense[1])
    assert_matches(path)
    assert_matches(path, function, sparse.coo_array(dense), dense[1])
    assert_matches(path, function, dense, dense[1])
    for changed in (dense * 2, np.roll(dense, 1, axis=0), np.roll(dense, 1, axis=1)):
        with pytest.raises(AssertionError, match="first differs at inputs"):
            assert_matches(path, function, sparse.csr_array(changed), dense[1])


def test_of_an_anndata_only_the_layer_in_use_is_kept(tmp_path):
    anndata = pytest.importorskip("anndata")
    path, values = tmp_path / "run.rds", GENES.clip(lower=0).T
    cells = anndata.AnnData(values * 0, layers={"log": sparse.csr_matrix(values)})
    for function, start in [(metafeatures.find_attractor, {"seed": "g1"}), (metafeatures.metafeatures, {})]:
        record(path, function, cells, layer="log", **start)
        cells.obs["cluster"] = "a"
        assert_matches(path)
        assert_matches(path, function, cells, layer="log", **start)


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4) | st.sampled_from(["NA", "values"])
SINGLES = st.none() | st.booleans() | st.integers() | st.floats() | TEXT
COLUMNS = st.one_of(
    st.builds(pd.Series, st.lists(items, min_size=3, max_size=3), dtype=st.sampled_from(dtypes))
    for items, dtypes in [
        (st.integers(0, 9), ["int64", "uint8", "float32", "category", "datetime64[ns]"]),
        (st.booleans(), ["bool"]),
        (st.none() | st.integers(0, 1), ["Int64", "boolean", "float64", "object"]),
        (st.none() | TEXT, ["object", "string", "category"]),
        (st.tuples(TEXT, TEXT), ["object"]),
    ]
)
INDEXES = st.sampled_from([pd.RangeIndex(3), pd.Index([2, 0, 7]), pd.Index(["a", "a", "é"])])
TABLES = st.builds(
    lambda data, rows: pd.DataFrame(data, range(3)).set_axis(rows), st.dictionaries(TEXT, COLUMNS, max_size=3), INDEXES
)
VALUES = st.recursive(
    SINGLES
    | COLUMNS
    | TABLES
    | st.sampled_from([np.eye(2) > 0, np.empty((0, 3)), np.array([["a"], ["b"]]), {"b", "a"}]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(TEXT | st.integers(), inner, max_size=2)
    ),
    max_leaves=4,
)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs, check_column_type=False)
    elif isinstance(ours, pd.Series):
        pd.testing.assert_series_equal(ours, theirs)
    elif isinstance(ours, dict):
        assert_same(list(ours.items()), list(theirs.items()))
    elif isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(ours, theirs)


@settings(max_examples=60)
@given(value=VALUES)
def test_a_future_function_gets_back_any_value_that_it_was_given(tmp_path_factory, value):
    path, received = tmp_path_factory.getbasetemp() / "future.rds", []

    def future(argument):
        received.append(argument)
        return [argument]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metafeatures, "__all__", [*metafeatures.__all__, "future"])
        patch.setitem(vars(metafeatures), "future", future)
        record(path, future, value)
        assert_matches(path)
        assert_matches(path, future, value)
    assert_same(received[1], value)


def test_a_changed_bit_is_refused(tmp_path):
    path = tmp_path / "run.rds"
    record(path, metafeatures.project, GENES, ["g1", "g2"])
    content = bytearray(gzip.decompress(path.read_bytes()))
    content[content.index(np.array(GENES.iloc[20, 3], ">f8").tobytes()) + 7] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="checksum does not match"):
        assert_matches(path)
