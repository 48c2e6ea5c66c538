from dataclasses import replace

import pytest

from logit_lab.tutorial.points import BUILT_IN
from logit_lab.tutorial.runs import run_experiment
from logit_lab.tutorial.surface import LossSurface


@pytest.fixture(scope="session")
def run():
    def carry(experiment, **changes):
        experiment = replace(experiment, **changes)
        return run_experiment(
            LossSurface.of(BUILT_IN[experiment.data][1](), experiment), experiment
        )

    return carry
