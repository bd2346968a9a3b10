"""What one run compiles, the next one loads."""

import subprocess
import sys

import jinja2
import pytest
from dbt_common.clients.jinja import get_template
from numba.core.caching import CacheImpl

from silic.compiled import entry_point
from silic.warehouse import templates
from silic.warehouse.templates import cached_templates

FIT = """
import sys
import numpy as np
from silic.attributes.model import load_model
from silic.irl import fit
from silic.irl.diaries import Diaries

days = np.array([[0] * 8 + [1] * 9 + [0] * 7], np.uint8)
diaries = Diaries(days, np.array([0, 1]))
print(fit.fit_rewards(diaries, load_model().prior, 100).theta.tobytes().hex())
print(len(fit._fit.stats.cache_hits), "scipy.linalg" in sys.modules)
"""


def render(source, native=False, **names):
    return get_template(source, {}, native=native).render(names)


def test_a_second_process_loads_the_kernel_without_the_compiler():
    first, second = (
        subprocess.check_output([sys.executable, "-c", FIT], text=True).splitlines()
        for _ in range(2)
    )
    assert second == [first[0], "1 False"]


def test_a_kernel_runs_where_no_folder_can_be_written(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert entry_point(lambda n: n + 1)(1) == 2


def test_a_template_is_compiled_once_and_still_sees_new_values(tmp_path, monkeypatch):
    with cached_templates(tmp_path):
        assert render("select {{ n }}", n=1) == "select 1"
    monkeypatch.setattr(jinja2.Environment, "_generate", None)
    with cached_templates(tmp_path):
        assert render("select {{ n }}", n=2) == "select 2"
        with pytest.raises(Exception, match="not callable"):
            render("select {{ n }} + 1", n=2)


def test_dbts_two_kinds_of_template_are_kept_apart(tmp_path):
    with cached_templates(tmp_path):
        assert [render("{{ n }}", native, n=[1]) for native in (False, True)] == ["[1]", [1]]


def test_no_later_template_is_kept(tmp_path):
    with cached_templates(tmp_path):
        render("{{ 1 }}")
    render("{{ 2 }}")
    assert len(list(tmp_path.iterdir())) == 1


def test_a_full_folder_starts_again(tmp_path, monkeypatch):
    monkeypatch.setattr(templates, "_MOST_KEPT", 2)
    counts = []
    for number in range(4):
        with cached_templates(tmp_path):
            render(f"{{{{ {number} }}}}")
        counts.append(len(list(tmp_path.iterdir())))
    assert counts == [1, 2, 3, 1]


@pytest.mark.parametrize("size", [0, 10, 20, 100])
def test_a_file_that_was_cut_short_is_compiled_again(tmp_path, size):
    with cached_templates(tmp_path):
        render("{{ n }}", n=1)
        [path] = tmp_path.iterdir()
        path.write_bytes(path.read_bytes()[:size])
        assert render("{{ n }}", n=2) == "2"


def test_a_folder_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    with cached_templates(tmp_path / "file/templates"):
        assert render("{{ n }}", n=1) == "1"
