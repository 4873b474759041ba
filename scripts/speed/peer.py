"""The peer: a RoBERTa of GraphCodeBERT's size on 512 tokens, with no parsing. Its weights do not matter."""

from functools import partial

from speed.measuring import median_seconds

_TOKENS, _BATCH_SIZES = 512, (1, 4)


def contracts_per_second(precision: str) -> float:
    """On every core, at its best batch size."""
    import torch
    from transformers import RobertaConfig, RobertaModel

    config = RobertaConfig(vocab_size=50_265, max_position_embeddings=_TOKENS + 2)
    model = RobertaModel(config).to(getattr(torch, precision)).eval()
    batches = [torch.randint(5, config.vocab_size, (size, _TOKENS)) for size in _BATCH_SIZES]
    with torch.inference_mode():
        return max(len(batch) / median_seconds(partial(model, batch), 5) for batch in batches)
