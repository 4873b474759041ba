"""Checks `dfg` and `solidity_aug` against solc, an EVM and the labelled payouts. Exits with 1 on a miss.

Usage: python scripts/check_analysis.py DATA_DIR
       python scripts/check_analysis.py FILE.sol...
"""

import argparse
import logging
from contextlib import closing
from pathlib import Path

from checks.compiler import INSTALL, Compiler, is_installed
from checks.files import check_file
from checks.sample import draw, read_case
from checks.tables import check_exceptions, check_payouts
from checks.tally import Tally
from tqdm import tqdm

_PARTS = ("solc", "payouts", "exceptions")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=Path, help="the folder of the data sets, or Solidity files")
    parser.add_argument("--files", type=int, default=1000, help="how many files solc judges")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument(
        "--development", action="store_true", help="draw from the files set aside for debugging"
    )
    parser.add_argument("--cache", type=Path, default=Path("runs/solc"), help="the folder that keeps builds")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    if "solc" in arguments.parts and not is_installed():
        parser.error(f"solc is not installed; run: {INSTALL}")

    tally, data, seed = Tally(), arguments.inputs[0], arguments.seed
    with closing(Compiler(arguments.cache)) as compiler:
        if data.is_dir():
            cases = draw(data, arguments.files, seed, compiler, development=arguments.development)
        else:
            cases = (read_case(path, compiler) for path in arguments.inputs)
        for case in tqdm(cases, "Files", mininterval=5) if "solc" in arguments.parts else ():
            check_file(case, compiler, seed, tally)
    if data.is_dir() and "payouts" in arguments.parts:
        check_payouts(data, tally)
    if data.is_dir() and "exceptions" in arguments.parts:
        check_exceptions(data, seed, tally)
    print(tally.table())
    return bool(tally.missed())


if __name__ == "__main__":
    raise SystemExit(main())
