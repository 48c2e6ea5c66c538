"""`logit-lab download`, and the same download for `fit --text meaning`."""

from argparse import Namespace

from tqdm import tqdm

from logit_lab.cli.printout import print_note
from logit_lab.embedding import files


def download(_: Namespace | None = None) -> None:
    """Fetch the language model, unless one is installed."""
    if files.installed():
        return
    print_note(f"Downloading {files.DEFAULT_NAME} ({files.DOWNLOAD_MB} MB) from huggingface.co.")
    with tqdm(total=1.0, leave=False, disable=None, bar_format="{bar} {percentage:3.0f}%") as bar:
        files.download(lambda done: bar.update(done - bar.n))
