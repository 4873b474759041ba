"""What `casper graph paths` and `casper graph features` report: one flat record for each contract."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from casper.graph.augmentation import Augmentation, augment
from casper.graph.counting import count_paths
from casper.graph.features import FEATURE_NAMES, account_features, signed_log
from casper.graph.money import totals_wei
from casper.graph.routes import finest_order
from casper.graph.study import Study
from casper.graph.walks import squash, walk_sums

Record = dict[str, Any]


def path_records(study: Study, order: str | None = None) -> list[Record]:
    order = order or finest_order(study.graph)
    records = []
    for address in study.targets:
        in_wei, out_wei = totals_wei(study.graph, address)
        fields = {
            **count_paths(study.graph, address, order),
            "in_wei": in_wei,
            "out_wei": out_wei,
            "order": order,
        }
        records.append(_record(study, address, fields))
    return records


def feature_records(study: Study) -> list[Record]:
    return _records(study, FEATURE_NAMES, account_features(study.graph)[study.graph.nodes(study.targets)])


def metapath_records(study: Study, settings: Augmentation) -> list[Record]:
    result = augment(study.graph, signed_log(account_features(study.graph)), study.targets, settings)
    names = [*settings.column_names(FEATURE_NAMES), *(f"{part}_kept_share" for part in result.kept_share)]
    matrix = np.column_stack([result.features, *result.kept_share.values()])
    return _records(study, names, matrix, order=settings.order_for(study.graph))


def walk_records(study: Study, seed: int) -> list[Record]:
    sums = walk_sums(study.graph, account_features(study.graph), study.targets, seed=seed)
    return _records(study, FEATURE_NAMES, squash(sums))


def _records(study: Study, names: Sequence[str], matrix: np.ndarray, **shared: str) -> list[Record]:
    rows = np.where(np.isnan(matrix), np.array(None), matrix).tolist()
    return [
        _record(study, address, dict(zip(names, row, strict=True)) | shared)
        for address, row in zip(study.targets, rows, strict=True)
    ]


def _record(study: Study, address: str, fields: Mapping[str, Any]) -> Record:
    return {
        "address": address,
        **fields,
        "incomplete": address in study.gaps,
        "warnings": study.warnings_for(address),
    }
