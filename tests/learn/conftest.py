from dataclasses import replace

import pytest

from logit_lab.learning.hill import Hill
from logit_lab.learning.points import BUILT_IN
from logit_lab.learning.runs import carry_out


@pytest.fixture(scope="session")
def run():
    def carry(experiment, **changes):
        experiment = replace(experiment, **changes)
        return carry_out(Hill.of(BUILT_IN[experiment.data][1](), experiment), experiment)

    return carry
