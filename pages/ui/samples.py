"""The sample files that ship with the app."""

from dataclasses import dataclass

from logit_lab import folders
from logit_lab.storage.project import Upload
from pages.ui.loading import load_data
from pages.ui.session import get_session


@dataclass(frozen=True)
class SampleData:
    """A bundled data set: its description and the names of its files."""

    title: str
    about: str
    file: str
    test: str | None = None
    new_rows: str | None = None

    def is_open(self) -> bool:
        """Whether the session's data is this very file, and not one of the same name."""
        data = get_session().data
        if data is None or data.upload.name != self.file:
            return False
        return data.upload.data == sample_file(self.file).data

    def load(self) -> None:
        """Make this the session's data."""
        session = get_session()
        load_data(session, sample_file(self.file))
        if self.test and session.test is None:
            session.test = sample_file(self.test).read()


SAMPLES = (
    SampleData(
        "Customer churn",
        "Who will leave? 2,000 generated customers, with numbers, categories and blanks.",
        "churn.csv",
        new_rows="churn_new.csv",
    ),
    SampleData(
        "Iris flowers",
        "Which of three species? 150 flowers, measured by Anderson and published by Fisher.",
        "iris.csv",
    ),
    SampleData(
        "Two-feature tutorial",
        "80 points and a test file of 20, from Harrington's *Machine Learning in Action*.",
        "tutorial_train.txt",
        test="tutorial_test.txt",
        new_rows="tutorial_test.txt",
    ),
)


def sample_file(name: str) -> Upload:
    """A bundled file, as if it had been uploaded."""
    return Upload(name, (folders.SAMPLES / name).read_bytes())
