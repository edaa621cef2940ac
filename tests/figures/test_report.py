"""The report, the result files that it is made from, and results in a notebook."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr
from IPython.core.formatters import DisplayFormatter

import interp


def words_of(markup):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


def section(page, name):
    return re.search(f'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]


@pytest.fixture(scope="module")
def page(hierarchy):
    return interp.report(hierarchy.path).html


def test_the_answer_is_in_plain_words(page, hierarchy):
    row, means, said = hierarchy.result.summary.loc["truth"], hierarchy.kept.mean(), words_of(section(page, "answer"))
    assert f"has a median of {row['q50']:.2f} K" in said
    assert f"likely (17–83%) to lie between {row['q17']:.2f} K and {row['q83']:.2f} K" in said
    assert f"The 11 models themselves range from {means.min():.2f} K to {means.max():.2f} K" in said


def test_the_page_has_every_part(page, hierarchy):
    spec, data = section(page, "spec"), words_of(section(page, "data"))
    assert section(page, "figures").count("<img") == 4
    assert "<math" in spec and '<span class="k">keep</span>' in spec
    assert b"model q (11)" in base64.b64decode(re.search('base64,(.*?)"', spec)[1]).replace("\u2005".encode(), b" ")
    assert "Models used (11) M0 1 run M1 2 runs" in data and "by keep (1) M11" in data
    assert "integrated out exactly" in section(page, "diagnostics")
    assert json.loads(hierarchy.result.attrs["data_sources"])[0]["sha256"] in section(page, "provenance")
    assert 'Someone, "A paper", Eq. 1. Computed' in words_of(section(page, "citations"))
    assert all(x.startswith(("#", "data:")) for x in re.findall(r'(?:src=|href=|url\()"?([^" )]*)', page))


def test_a_report_needs_none_of_the_original_files(cli):
    Path("parts").mkdir()
    Path("parts/base.interp").write_text(
        '"Base"\n# Source: Base paper\nindex m = model; data v_m; k = 1; X = k*mean(v_m, m)'
    )
    Path("parts/middle.interp").write_text('include "base.interp"; replace k = 2')
    Path("top.interp").write_text('include "parts/middle.interp"; include "parts/base.interp"; target X')
    attrs = {"references": "Data paper"}
    xr.Dataset({"v": ("model", [1.0, 3])}, {"model": ["A", "B"]}, attrs).to_netcdf("v.nc")
    assert cli("fit", "top.interp", "--data", "v.nc", "--set", "k = 7", "-o", "result.nc").status == 0
    shutil.rmtree("parts")
    Path("top.interp").unlink()
    Path("v.nc").unlink()
    assert cli("report", "result.nc", "-o", "report.html").status == 0
    page = Path("report.html").read_text("utf-8")
    assert "<h1>Base</h1>" in page and "X is 14.0." in page and "<mn>7</mn>" in page and "<mn>2</mn>" not in page
    assert "Base paper v.nc: Data paper" in words_of(section(page, "citations"))
    assert cli("report", "result.nc", "-o", "result.nc").status == 2


def test_an_untrustworthy_fit_is_marked(cli, untrusted):
    done = cli("report", untrusted)
    assert done.status == 3 and "<title>NOT TRUSTWORTHY" in done.out and "NUTS" in section(done.out, "diagnostics")
    assert "NOT TRUSTWORTHY: top has a median" in words_of(done.out)


def test_a_series_is_answered_at_its_end(series):
    assert "dT_st [high, 2030] (warming) has a median of 2.2 °C" in words_of(series.report().html)


def test_a_sweep_shows_each_answer_and_its_spec_once():
    page = interp.parse("a = 1; X = 2*a; target X").sweep("a = 1, 4").report().html
    assert "a = 1 X is 2.00. a = 4 X is 8.00." in words_of(page) and page.count('class="diagram"') == 1


def test_a_sensitivity_is_the_same_after_saving(cli, sensitivity):
    sensitivity.save("saved.nc")
    again = interp.open_result("saved.nc")
    assert again.to_dict(hdi=0.9) == sensitivity.to_dict(hdi=0.9)
    assert "sensitivity" not in sensitivity.result.attrs and "sensitivity" not in again.result.attrs
    pd.testing.assert_frame_equal(again.plot().numbers, sensitivity.plot().numbers)


def test_sensitivity_writes_a_file_that_summary_and_report_read(cli):
    Path("v.csv").write_text("model,v\nA,1\nB,2\nC,9\n")
    Path("pick.interp").write_text("index m = model; data v_m; X ~ Ensemble(v_m, over=m); target X")
    first = cli("sensitivity", "pick.interp", "--data", "v.csv", "-o", "saved.nc")
    assert "without C" in first.out and cli("summary", "saved.nc").out == first.out
    assert "without C" in cli("report", "saved.nc").out
    assert cli("sensitivity", "pick.interp", "--data", "v.csv", "-o", "v.csv").status == 2


def test_a_notebook_shows_tables_and_figures(hierarchy, sensitivity, awkward, untrusted):
    def shown(value, form="text/html"):
        return DisplayFormatter().format(value)[0][form]

    comparison = interp.Comparison({"one": hierarchy.result, "<two>": hierarchy.result})
    for value in (hierarchy.result, hierarchy.result.table(), comparison, sensitivity):
        table = value if isinstance(value, interp.Table) else value.table(5) if value is sensitivity else value.table()
        assert " ".join(str(table).split()) in words_of(shown(value))
    assert awkward.text in words_of(shown(awkward.result)) and "<script" not in shown(awkward.result)
    assert "cannot be trusted" in shown(interp.open_result(untrusted))
    assert "<svg" in shown(hierarchy.result.plot(), "image/svg+xml")


PROBE = """<iframe src="report.html" style="width: 900px; height: 600px" onload="
  const page = this.contentDocument, view = this.contentWindow;
  document.body.textContent = JSON.stringify({
    heading: page.querySelector('h1').textContent,
    models: [...page.querySelectorAll('.used li')].map(each => each.textContent),
    images: [...page.images].map(each => each.naturalWidth > 0 && each.height > 50),
    equations: page.querySelector('math').getBoundingClientRect().width > 0,
    scripts: page.scripts.length,
    requests: view.performance.getEntriesByType('resource').length,
    overflows: page.documentElement.scrollWidth > view.innerWidth,
  })"></iframe>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="the page is checked in Chromium, which is not on the PATH")
def test_the_page_in_chromium(awkward, tmp_path):
    awkward.result.report().save(tmp_path / "report.html")
    (tmp_path / "probe.html").write_text(f'<meta charset="utf-8">{PROBE}')
    command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    command += ["--disable-background-networking", "--disable-component-update", f"--user-data-dir={tmp_path / 'user'}"]
    # The probe is one local file that reads another; and as root, Chromium starts only without its sandbox.
    command += ["--allow-file-access-from-files", *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)]
    probe = (tmp_path / "probe.html").as_uri()
    done = subprocess.run(
        [*command, "--dump-dom", probe], capture_output=True, encoding="utf-8", timeout=60, check=True
    )
    assert json.loads(words_of(done.stdout)) == {
        "heading": awkward.text,
        "models": sorted(awkward.models),
        "images": [True] * 3,
        "equations": True,
        "scripts": 0,
        "requests": 0,
        "overflows": False,
    }
