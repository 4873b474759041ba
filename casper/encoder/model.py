"""The graph-guided RoBERTa (eq. 9-10) and its projection head."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers.processors import RobertaProcessing
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

from casper.encoder.folder import PRETRAINED_ENCODER, is_foreign, read_manifest, reading, write_manifest
from casper.encoder.foreign import open_foreign
from casper.encoder.inputs import (
    END,
    FIRST_POSITION,
    NODE_POSITION,
    SPECIAL_TOKENS,
    START,
    Batch,
    Window,
    WindowBuilder,
    collate,
    group_by_length,
)
from casper.encoder.roles import ROLE_BITS
from casper.errors import InputError

PROJECTION_SIZE = 128
_HEAD_SIZE = 32
_SLOTS_PER_GROUP = 4096
_HEADS_FILE = "heads.safetensors"


class GraphEncoder(nn.Module):
    """Encodes each window on its own, and pools their `<s>` states into the contract's embedding."""

    def __init__(self, roberta: RobertaModel, builder: WindowBuilder) -> None:
        super().__init__()
        width = roberta.config.hidden_size
        self.roberta = roberta
        self.builder = builder
        self.embedding_size = 2 * width
        self.heads = nn.ModuleDict(
            {
                "roles": nn.Linear(ROLE_BITS, width, bias=False),
                "projection": nn.Sequential(
                    nn.Linear(self.embedding_size, self.embedding_size),
                    nn.ReLU(),
                    nn.Linear(self.embedding_size, PROJECTION_SIZE),
                ),
                "tokens": nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width)),
            }
        )
        nn.init.zeros_(self.heads["roles"].weight)  # starts as plain GraphCodeBERT

    @classmethod
    def compact(cls, builder: WindowBuilder, layers: int, width: int) -> "GraphEncoder":
        config = RobertaConfig(
            vocab_size=builder.tokenizer.get_vocab_size(),
            hidden_size=width,
            num_hidden_layers=layers,
            num_attention_heads=width // _HEAD_SIZE,
            intermediate_size=4 * width,
            max_position_embeddings=FIRST_POSITION + builder.settings.most_pieces,
            type_vocab_size=1,
            # A model this small underfits, and dropout is slow on a CPU.
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        return cls(RobertaModel(config, add_pooling_layer=False), builder)

    @classmethod
    def load(cls, name: str | Path | None = None, **inputs: Any) -> "GraphEncoder":
        """A folder that `save` wrote, any RoBERTa by its folder or name, or by default the shipped encoder.

        Args:
            inputs: The `InputSettings` to change.
        """
        name = name or PRETRAINED_ENCODER
        if is_foreign(name):
            # Every process, and a resumed run, must make the same new heads. They are made on the CPU.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(0)
                encoder = cls(*open_foreign(str(name)))
        else:
            encoder = cls._load_own(Path(name))
        settings = replace(encoder.builder.settings, **inputs)
        longest = encoder.roberta.config.max_position_embeddings - FIRST_POSITION
        if settings.most_pieces > longest:
            raise InputError(
                f"window_length {settings.window_length} is more than the {longest} that {name} can read; "
                "lower --window-length"
            )
        encoder.builder = WindowBuilder(encoder.builder.tokenizer, settings)
        return encoder.eval()

    @classmethod
    def _load_own(cls, folder: Path) -> "GraphEncoder":
        _, builder = read_manifest(folder, "encoder")
        with reading(folder):
            roberta = RobertaModel(
                RobertaConfig.from_json_file(folder / "config.json"), add_pooling_layer=False
            )
            roberta.load_state_dict(load_file(folder / "model.safetensors"))
            encoder = cls(roberta, builder)
            encoder.heads.load_state_dict(load_file(folder / _HEADS_FILE))
        return encoder

    def save(self, folder: Path, **details: Any) -> None:
        """Write a folder that `load`, `AutoModel` and `AutoTokenizer` all open."""
        self.roberta.save_pretrained(folder, save_original_format=False)  # with the names that `load` reads
        save_file(self.heads.state_dict(), folder / _HEADS_FILE)
        tokenizer = self.builder.tokenizer
        start, pad, end, unknown, mask = SPECIAL_TOKENS
        tokenizer.post_processor = RobertaProcessing((end, END), (start, START), add_prefix_space=False)
        PreTrainedTokenizerFast(
            tokenizer_object=tokenizer,
            model_max_length=self.roberta.config.max_position_embeddings - FIRST_POSITION,
            **dict.fromkeys(("bos_token", "cls_token"), start),
            **dict.fromkeys(("eos_token", "sep_token"), end),
            pad_token=pad,
            unk_token=unknown,
            mask_token=mask,
        ).save_pretrained(folder)
        write_manifest(folder, "encoder", self.builder, **details)

    def recompute_activations(self) -> None:
        """Trade time for memory in the backward pass."""
        # The method was renamed during transformers 5, and the old name warns.
        enable = getattr(self.roberta, "activation_checkpointing_enable", None)
        (enable or self.roberta.gradient_checkpointing_enable)({"use_reentrant": False})

    def prefer_fast_backward(self, device: torch.device) -> None:
        if device.type == "cpu":  # where the fused attention's backward pass is slow in bf16
            self.roberta.set_attn_implementation("eager")

    def forward(self, input_ids: Tensor, position_ids: Tensor, roles: Tensor, mask: Tensor) -> Tensor:
        """The last hidden states, (B, L, width), of a `Batch`."""
        words = self.roberta.get_input_embeddings()(input_ids)
        is_node = (position_ids == NODE_POSITION)[:, :, None]
        own_pieces = (mask & is_node & (position_ids >= FIRST_POSITION)[:, None, :]).to(words.dtype)
        means = own_pieces @ words / own_pieces.sum(-1, keepdim=True).clamp(min=1)
        nodes = means + self.heads["roles"](roles)
        # Only a 4D additive mask is read correctly by every attention implementation.
        additive = (~mask)[:, None].to(words.dtype) * torch.finfo(words.dtype).min
        embedded = torch.where(is_node, nodes, words)
        return self.roberta(inputs_embeds=embedded, position_ids=position_ids, attention_mask=additive)[0]

    def hidden_states(self, batch: Batch) -> Tensor:
        return self(*(torch.from_numpy(array).to(self.roberta.device) for array in batch))

    def token_logits(self, states: Tensor) -> Tensor:
        return self.heads["tokens"](states) @ self.roberta.get_input_embeddings().weight.T

    def project(self, embeddings: Tensor) -> Tensor:
        return self.heads["projection"](embeddings)

    def embed(self, contracts: Sequence[Sequence[Window]]) -> Tensor:
        """One embedding for each contract, (N, 2 * width). A contract with no window gets zeros."""
        # The views of a contract share most of their windows, and each is encoded once.
        every = [window for contract in contracts for window in contract]
        numbers: dict[object, int] = {}
        uses = [numbers.setdefault(window.key, len(numbers)) for window in every]
        windows = list(dict(zip(uses, every, strict=True)).values())
        nothing = torch.zeros(self.embedding_size, device=self.roberta.device)
        if not windows:
            return nothing.expand(len(contracts), -1)
        groups = list(group_by_length([window.slots for window in windows], _SLOTS_PER_GROUP))
        states = torch.cat(
            [self.hidden_states(collate([windows[i] for i in group]))[:, 0].clone() for group in groups]
        )
        states = states[torch.tensor([i for group in groups for i in group]).argsort()[uses]].float()
        parts = states.split([len(contract) for contract in contracts])
        return torch.stack([pool(part) if len(part) else nothing for part in parts])

    @torch.inference_mode()
    def embed_frozen(self, contracts: Sequence[Sequence[Window]]) -> np.ndarray:
        return self.embed(contracts).cpu().numpy()


def inference_device() -> str:
    """Where a frozen encoder runs."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def pool(states: Tensor) -> Tensor:
    """The mean, and the maximum, which keeps one telling function visible among many."""
    return torch.cat([states.mean(0), states.amax(0)])
