"""Opens a RoBERTa that CASPER did not write, such as GraphCodeBERT, from a folder or the Hugging Face Hub."""

from pathlib import Path
from textwrap import shorten

import torch
from transformers import AutoConfig, AutoTokenizer, RobertaConfig, RobertaModel
from transformers.utils import logging

from casper.encoder.inputs import FIRST_POSITION, PAD, SPECIAL_TOKENS, WindowBuilder
from casper.encoder.settings import InputSettings
from casper.errors import InputError

_FAMILY = ("roberta", "xlm-roberta", "camembert")
_WINDOW_LENGTH = 256
_ADVICE = "give a folder with a RoBERTa's config, tokenizer and model.safetensors as --encoder"


def open_foreign(name: str) -> tuple[RobertaModel, WindowBuilder]:
    """The model, set to read code as written, which is what it knows. Weights are never unpickled."""
    path = Path(name)
    if not path.is_dir() and (
        path.exists() or len(path.parts) > 2 or (path.parent.name and path.parent.exists())
    ):
        raise InputError(
            f"{name} is not a folder; give an encoder's folder, or its name on the Hugging Face Hub"
        )
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it lists the heads that are left out
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in _FAMILY or config.pad_token_id != PAD:
            raise InputError(
                f"{name} is a {config.model_type} model, not one with RoBERTa's layout; {_ADVICE}"
            )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        roberta, report = RobertaModel.from_pretrained(
            name,
            config=RobertaConfig(
                **{key: value for key, value in config.to_dict().items() if key != "model_type"}
            ),
            add_pooling_layer=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    except InputError:
        raise
    except Exception as error:  # the libraries raise many kinds, some of them bare
        cause = shorten(str(error), 300)
        raise InputError(f"the encoder {name} cannot be opened ({cause}); {_ADVICE}") from error
    finally:
        logging.set_verbosity(verbosity)
    if missing := report["missing_keys"]:
        raise InputError(f"the encoder {name} is incomplete: it has no {min(missing)}; download it again")
    *firsts, mask = map(tokenizer.token_to_id, SPECIAL_TOKENS)
    if firsts != [0, 1, 2, 3] or mask is None or tokenizer.get_vocab_size() <= len(SPECIAL_TOKENS):
        raise InputError(f"the encoder {name} has no tokenizer with RoBERTa's special tokens; {_ADVICE}")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    length = min(_WINDOW_LENGTH, config.max_position_embeddings - FIRST_POSITION)
    return roberta, WindowBuilder(tokenizer, InputSettings(length, text="source"))
