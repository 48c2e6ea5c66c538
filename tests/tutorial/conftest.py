from dataclasses import replace

import pytest

from logit_lab.tutorial.hill import Hill
from logit_lab.tutorial.points import BUILT_IN
from logit_lab.tutorial.runs import carry_out


@pytest.fixture(scope="session")
def run():
    def carry(experiment, **changes):
        experiment = replace(experiment, **changes)
        return carry_out(Hill.of(BUILT_IN[experiment.data][1](), experiment), experiment)

    return carry
