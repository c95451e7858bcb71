import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loadlens.base.errors import InputError
from loadlens.historian.gridding import to_rows
from loadlens.methods.flat_forest import LEAF
from loadlens.monitor.monitor import analyze_rows
from loadlens.training.model_file import load_model, save_model
from tests.engine.small_unit import SITE, assert_same_results, small_model, unit_samples

CONTENTS = "contents.json"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    save_model(small_model(), path := tmp_path_factory.mktemp("model") / "model.loadlens")
    return path


@pytest.fixture(scope="module")
def rows():
    return to_rows(unit_samples(0, 1, faults_h=[0.5]), SITE)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes):
    with zipfile.ZipFile(copy := path.with_name("changed.loadlens"), "w") as archive:
        for name, member in (members_of(path) | changes).items():
            archive.writestr(name, member)
    return copy


def as_member(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def is_refused_or_works(path, rows):
    with suppress(InputError), np.errstate(all="ignore"):
        model = load_model(path)
        return len(analyze_rows(model.site, model, rows).results) == len(rows)
    return True


def test_a_saved_model_judges_as_before_and_holds_only_json_and_plain_arrays(saved, rows):
    assert_same_results(*(analyze_rows(SITE, model, rows).results for model in (load_model(saved), small_model())))
    members = members_of(saved)
    assert json.loads(members.pop(CONTENTS))["format"] == 1
    assert {np.load(io.BytesIO(member), allow_pickle=False).dtype.kind for member in members.values()} <= set("fiub")


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def fail(_):
        raise OSError("The disk is full")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="full"):
        save_model(small_model("another"), saved)
    assert saved.read_bytes() == before
    assert not list(saved.parent.glob("*.part"))


def test_a_newer_format_is_refused_in_plain_words(saved):
    contents = json.loads(members_of(saved)[CONTENTS]) | {"format": 2}
    with pytest.raises(InputError, match="newer LoadLens"):
        load_model(rewritten(saved, {CONTENTS: json.dumps(contents)}))


def test_a_cut_file_and_a_pickled_array_are_refused(saved, tmp_path):
    (cut := tmp_path / "cut.loadlens").write_bytes(saved.read_bytes()[:-100])
    for path in cut, rewritten(saved, {"0.npy": as_member(np.array([print], object))}):
        with pytest.raises(InputError, match="damaged"):
            load_model(path)


def test_a_cause_with_enough_trees_to_exhaust_memory_is_refused():
    cause, trees = small_model().diagnoser.causes[0], np.full(3, 100_000)
    no_splits = {"thresholds": np.zeros(0), "missing_goes_right": np.zeros(0, bool)}
    leaves = {"features": np.full(trees.sum(), LEAF), "leaf_values": np.zeros(trees.sum(), int)}
    forests = replace(cause.forests, tree_counts=trees, **no_splits, **leaves)
    with pytest.raises(ValueError, match="1200 trees"):
        replace(cause, forests=forests)


@settings(max_examples=150)
@given(data=st.data())
def test_a_changed_array_is_refused_or_works(saved, rows, data):
    members = members_of(saved)
    name = data.draw(st.sampled_from(sorted(set(members) - {CONTENTS})))
    array = np.atleast_1d(np.load(io.BytesIO(members[name])))
    changes = [array[:-1], array[:0], array[None], array[::-1], np.zeros_like(array), array * 1000, array * -1]
    assert is_refused_or_works(rewritten(saved, {name: as_member(data.draw(st.sampled_from(changes)))}), rows)


@settings(max_examples=150)
@given(data=st.data())
def test_a_changed_field_is_refused_or_works(saved, rows, data):
    parent = contents = json.loads(members_of(saved)[CONTENTS])
    key = "fields"
    while isinstance(parent[key], dict | list) and parent[key] and (key == "fields" or data.draw(st.integers(0, 9))):
        parent = parent[key]
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    parent[key] = data.draw(st.sampled_from([None, [], {}, "", "x", 0, 1, -1, 10**12, 1e300, float("nan"), True]))
    assert is_refused_or_works(rewritten(saved, {CONTENTS: json.dumps(contents)}), rows)
