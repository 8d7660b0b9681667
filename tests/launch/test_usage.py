"""Scripts that read their arguments without argparse."""

import runpy

import pytest
from support import ROOT


@pytest.mark.parametrize(
    "script",
    [
        "data_prep/editions.py",
        "data_prep/landscape_task.py",
        "data_prep/ready_model_data.py",
        "launch/benchmarks/data_speed.py",
        "launch/release/ready_model.py",
        "launch/release/ready_model_card.py",
        "launch/simulations/audits.py",
        "launch/simulations/labelling.py",
        "launch/simulations/languages.py",
        "launch/simulations/screening.py",
    ],
)
def test_help_gives_the_usage(script, monkeypatch):
    monkeypatch.setattr("sys.argv", [script, "--help"])
    monkeypatch.syspath_prepend((ROOT / script).parent)
    with pytest.raises(SystemExit, match=f"python {script} "):
        runpy.run_path(str(ROOT / script), run_name="__main__")
