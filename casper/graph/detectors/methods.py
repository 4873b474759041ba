"""Every detector by name, and the settings that one is run with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from casper.errors import InputError
from casper.graph.augmentation import Augmentation
from casper.graph.detectors import networks
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.embeddings import DEEPWALK, LINE, NODE2VEC, TRANS2VEC
from casper.graph.detectors.history import history
from casper.graph.detectors.inputs import Inputs
from casper.graph.detectors.interface import Detector, Scorer, best_of, mean_of
from casper.graph.detectors.mvcg.model import mvcg_sps
from casper.graph.detectors.shared_accounts import shared_accounts
from casper.graph.detectors.tabular import CLASSIFIERS, on_embedding, on_features

_EMBEDDINGS = {"line": [LINE], "trans2vec": [TRANS2VEC], "deepwalk": [DEEPWALK], "node2vec": NODE2VEC}
DETECTORS: dict[str, Detector] = {
    **{name: on_features(name) for name in CLASSIFIERS},
    **{
        f"{name}-{classifier}": on_embedding(classifier, choices)
        for name, choices in _EMBEDDINGS.items()
        for classifier in ("svm", "rf")
    },
    "gcn": networks.gcn,
    "gat": networks.gat,
    "gin": networks.gin,
    "sage": networks.sage,
    "fa-gnn": networks.fa_gnn,
    "sgc": networks.sgc,
    "rgcn": networks.rgcn,
    "rgat": networks.rgat,
    "hgt": networks.hgt,
    "mvcg-sps": mvcg_sps,
    "mvcg-sps-no-rl": partial(mvcg_sps, tuned=False),
    "mvcg-sps-no-contrast": partial(mvcg_sps, contrasted=False),
    "mvcg-sps-no-views": partial(mvcg_sps, metapaths=False),
    "history": history,
    "shared-accounts": shared_accounts,
    "ensemble": mean_of(shared_accounts, on_embedding("svm", [DEEPWALK]), mvcg_sps),
}
WITH_OWN_FEATURES = ("history", "shared-accounts")


@dataclass(frozen=True)
class Method:
    """A detector and its inputs. `Inputs` and `Augmentation` describe the settings.

    Attributes:
        keep: Values of K. Among several, each fit chooses on folds inside its training rows.
    """

    name: str
    features: str = "raw"
    keep: Sequence[float] = (Augmentation.keep,)
    refine: bool = Augmentation.refine
    metapaths: str = Augmentation.metapaths
    whole_graph: bool = False

    def __post_init__(self) -> None:
        if self.name not in DETECTORS:
            raise InputError(f"{self.name!r} is not a method; choose from {', '.join(DETECTORS)}, or fused")
        if self.name in WITH_OWN_FEATURES and self.features != "raw":
            raise InputError(f"{self.name} has features of its own; leave out --features")
        defaults = ([Augmentation.keep], Augmentation.refine, Augmentation.metapaths)
        if self.features in ("raw", "hfaug") and (list(self.keep), self.refine, self.metapaths) != defaults:
            raise InputError("--keep, --no-refine and --metapaths go with --features mfaug or tmfaug")

    def prepare(self, data: LabelledGraph, seed: int) -> Scorer:
        addresses = tuple(data.addresses.tolist())
        choices = [
            Inputs(data.graph, addresses, self.features, settings, seed, self.whole_graph)
            for settings in (Augmentation(None, keep, self.refine, self.metapaths) for keep in self.keep)
        ]
        return best_of([DETECTORS[self.name](inputs) for inputs in choices])
