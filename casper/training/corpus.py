"""The unlabelled corpus that pre-training draws from."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from datasets import Dataset, Value
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from casper.encoder.inputs import SPECIAL_TOKENS, Window, WindowBuilder
from casper.encoder.settings import InputSettings
from casper.errors import InputError
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.training.columns import add_columns
from casper.training.rows import PASSAGES, to_dataset, to_passages, to_source
from dfg import SourceError
from dfg.text import encode

logger = logging.getLogger(__name__)


def analyse_corpus(sources: Iterable[Source], inputs: InputSettings) -> Dataset:
    """The largest contract of each source, with its passages. Clones and sources with no passage go."""

    def largest_contract(row: Mapping[str, Any]) -> dict[str, Any]:
        try:
            found = [(item.name, inputs.passages(item.tracing)) for item in find_candidates(to_source(row))]
        except SourceError:
            found = [("", [])]
        name, parts = max(found, key=lambda item: sum(len(part.tokens) for part in item[1]))
        # The graph without the tokens is the same for copies that differ in names and constants.
        shape = hashlib.sha256(repr(sorted(part[1:] for part in parts)).encode()).hexdigest()
        return {
            "contract": encode(name),
            "passages": [part._asdict() for part in parts],
            "shape": shape if parts else "",
        }

    columns = {"passages": PASSAGES, "shape": Value("string")}
    codes = (replace(part, logic=()) for source in sources for part in source.with_logic())
    rows, key = to_dataset(codes), ("corpus", inputs.functions, inputs.text)
    dataset = add_columns(rows, largest_contract, columns, "Analysing", kept=rows.column_names, cache_key=key)
    shapes = list(dataset["shape"])
    kept = sorted({shape: position for position, shape in enumerate(shapes) if shape}.values())
    logger.info(
        "%d of %d sources are used: %d had nothing to encode, and the rest are clones.",
        len(kept),
        len(shapes),
        shapes.count(""),
    )
    if len(kept) < 2:
        raise InputError(
            f"pre-training needs at least 2 different contracts with code to encode, not {len(kept)}; "
            "add sources, or pass --functions all if these move no money"
        )
    return dataset.select(kept)


def train_tokenizer(corpus: Dataset, size: int) -> Tokenizer:
    """Byte-level BPE, as RoBERTa's, learnt from the corpus's tokens."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=list(SPECIAL_TOKENS),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = (" ".join(part["tokens"]) for parts in corpus["passages"] for part in parts)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def distinct_windows(corpus: Dataset, builder: WindowBuilder) -> list[Window]:
    """Each window of the corpus once, so that code copied everywhere does not crowd out the rest."""
    found: dict[tuple[int, ...], Window] = {}
    for parts in corpus["passages"]:
        for window in builder.windows(to_passages(parts)):
            found.setdefault(tuple(window.ids), window)
    return list(found.values())
