"""The sample files that ship with the app."""

from dataclasses import dataclass

from logit_lab import folders
from pages.ui.state import Upload, work


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    file: str
    test: str | None = None
    new_rows: str | None = None

    def load(self) -> None:
        work().load(sample_file(self.file))
        work().test = sample_file(self.test).read() if self.test else None


SAMPLES = (
    Sample(
        "Customer churn",
        "Who will leave? 2,000 generated customers, with numbers, categories and blanks.",
        "churn.csv",
        new_rows="churn_new.csv",
    ),
    Sample(
        "Iris flowers",
        "Which of three species? 150 flowers, measured by Anderson and published by Fisher.",
        "iris.csv",
    ),
    Sample(
        "Two-feature tutorial",
        "80 points and a test file of 20, from Harrington's *Machine Learning in Action*.",
        "tutorial_train.txt",
        test="tutorial_test.txt",
        new_rows="tutorial_test.txt",
    ),
)


def sample_file(name: str) -> Upload:
    return Upload(name, (folders.SAMPLES / name).read_bytes())
