"""Honest contracts with a Ponzi's vocabulary, and Ponzis with dull names. None is trained on."""

import pytest
from samples import CASES, read

from casper import Detector

PAIRS = sorted((CASES / "pairs").glob("*.sol"))
KNOWN_ERRORS = {
    "08_honest_vesting": pytest.mark.xfail(
        reason="tranches for a named beneficiary read as a referral; see the model card", strict=True
    )
}


@pytest.fixture(scope="module")
def results():
    detector = Detector.load()
    return {path.stem: detector.scan(read(path)) for path in PAIRS}


@pytest.mark.parametrize(
    "name", [pytest.param(path.stem, marks=KNOWN_ERRORS.get(path.stem, ())) for path in PAIRS]
)
def test_the_verdict_follows_the_money(results, name):
    assert results[name].verdict == ("ponzi" if "_ponzi_" in name else "not_ponzi")


def test_a_flag_names_its_scheme_its_payout_and_known_schemes(results):
    flagged = {name: result for name, result in results.items() if result.flagged and "_ponzi_" in name}
    assert sum(name.endswith(result.scheme) for name, result in flagged.items()) >= 0.8 * len(flagged) > 0
    for result in flagged.values():
        payout = next(step for step in result.evidence if step.role == "payout")
        assert result.reason.startswith(f"In {payout.function}, it pays ")
        assert result.evidence[0].role == "deposit"
        similarities = [item["similarity"] for item in result.similar]
        assert 1 >= similarities[0] >= similarities[1] >= similarities[2]
