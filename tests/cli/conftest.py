import pytest

from logit_lab.cli import main


@pytest.fixture
def run(capfd):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def rows(generate, tmp_path, monkeypatch):
    """Generated rows, saved as rows.csv in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    frame = generate(300)
    frame.to_csv("rows.csv", index=False)
    return frame
