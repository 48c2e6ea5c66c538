import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of public data files, which may not be redistributed with the project."""
    folder = os.environ.get("LOGIT_LAB_CORPUS")
    if not folder:
        pytest.skip("set LOGIT_LAB_CORPUS to the folder of public test data")
    return Path(folder)


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent.parent / "data"
