"""Texts as unit vectors, through ONNX Runtime. Its libraries are imported on first use."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from logit_lab.embedding.files import DOWNLOAD_MB, Files, installed
from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_EMBEDDED_ROWS
from logit_lab.reading import Column

MAX_TOKENS = 256
# Far more than MAX_TOKENS take, and it spares the tokenizer a whole book.
_MAX_CHARACTERS = 4_000
_BATCH_TOKENS = 512
_loading = threading.Lock()


class Embedder:
    """A sentence transformer with mean pooling. `checksum` is the SHA-256 of its two files."""

    def __init__(self, files: Files) -> None:
        self.name, digest = files.name, hashlib.sha256()
        for path in (files.network, files.tokenizer):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        self.checksum = digest.hexdigest()
        if files.checksum not in (None, self.checksum):
            raise ValueError("the files are not those that were published")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        self._session = onnxruntime.InferenceSession(
            files.network, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        # In a batch, a dynamically quantised network lets texts change each other's vectors. Only
        # the default is known to be none.
        self._batch_tokens = _BATCH_TOKENS if files.checksum else 0
        self.size = self._run(np.array([self._ids("a")])).shape[1]

    def embed(
        self, texts: Sequence[str], on_progress: Callable[[float], object] = lambda _: None
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Each text with its vector. A batch holds texts of one length, so none is padded."""
        by_length, done = defaultdict(list), 0
        for text in texts:
            ids = self._ids(text)
            by_length[len(ids)].append((text, ids))
        for length, group in by_length.items():
            step = max(1, self._batch_tokens // length)
            for start in range(0, len(group), step):
                on_progress(done / len(texts))
                batch, ids_of_batch = zip(*group[start : start + step], strict=True)
                yield from zip(batch, self._run(np.array(ids_of_batch)), strict=True)
                done += len(batch)

    def _ids(self, text: str) -> np.ndarray:
        return np.array(self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids, np.int64)

    def _run(self, ids: np.ndarray) -> np.ndarray:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        vectors = states.mean(axis=1) if states.ndim == 3 else states
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def vectors(
        self, cells: Column, rows: np.ndarray, on_progress: Callable[[float], object] = lambda _: 0
    ) -> np.ndarray:
        """The rows' vectors, and 0 for a blank. The column keeps each distinct text's."""
        if len(rows) > MAX_EMBEDDED_ROWS:
            raise InputError(
                f"{quoted(cells.name)} has {len(rows):,} rows, and at most {MAX_EMBEDDED_ROWS:,} "
                "can be read by meaning at a time. Split the file, or use words alone."
            )
        known: dict[str, np.ndarray] = cells.memoize(("vectors", self.checksum), dict)
        known[""] = np.zeros(self.size, np.float32)
        texts = [text.strip() for text in cells.text(rows).to_pylist()]
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(self.embed(new, on_progress))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.size)


def embedder() -> Embedder:
    """The installed embedding, loaded once for all visitors. Raises InputError if there is none."""
    if (files := installed()) is None:
        raise InputError(
            f"Reading text by meaning needs a language model ({DOWNLOAD_MB} MB) that has not been "
            "downloaded. Download it in the app, or with: logit-lab download"
        )
    with _loading:
        return _load(files)


@lru_cache(maxsize=1)
def _load(files: Files) -> Embedder:
    try:
        return Embedder(files)
    # ONNX Runtime's failures have no common base.
    except Exception as error:
        raise InputError(
            f"The files of the language model {quoted(files.name)} are damaged, or are not those "
            "of a sentence embedding. Delete them, and fetch them again."
        ) from error
