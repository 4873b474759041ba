"""Standard code pays no participant on its own account, so its absence hides no payout."""

import posixpath
import re

from dfg.program import imported_name
from dfg.syntax import Import, Unit

_NAMES = frozenset(
    """AccessControl AccessControlEnumerable Address Context Counters Crowdsale ECDSA EIP712 EnumerableMap
    EnumerableSet ERC20 ERC20Burnable ERC20Capped ERC20Detailed ERC20Pausable ERC20Permit ERC20Votes ERC165
    ERC721 ERC721Burnable ERC721Enumerable ERC721Holder ERC721URIStorage ERC1155 ERC1155Holder ERC2981
    FixedPoint Initializable Math MerkleProof Ownable Ownable2Step Pausable ReentrancyGuard SafeCast SafeERC20
    SafeMath Strings TimedCrowdsale TransferHelper UUPS VRFConsumerBase VRFConsumerBaseV2 console""".split()
)
# `IERC20` or `IVault`, but not `ICO`. An interface holds no code.
_INTERFACE = re.compile(r"I(?:ERC\d|[A-Z][a-z]{2})")
_PACKAGE = re.compile(
    r"(?:^|/)@?(?:openzeppelin[\w-]*|zeppelin-solidity|solmate|solady|chainlink|forge-std|hardhat|erc721a)/",
    re.IGNORECASE,
)
# The parts of those packages that do hold money or forward calls.
_PAYS = re.compile(r"Proxy|Payment|Escrow|Vesting|Refund|4626|Timelock|Wrapper|Forwarder|Deposit|WETH")
_INHERITED_FUNCTIONS = frozenset(
    """allowance approve balanceOf burn burnFrom cap decimals getRoleAdmin grantRole hasRole name owner
    ownerOf paused renounceOwnership revokeRole safeTransferFrom symbol tokenOfOwnerByIndex totalSupply
    transfer transferFrom transferOwnership""".split()
)


def is_standard(name: str, unit: Unit) -> bool:
    """By its own name and not its alias, or by the package that `unit` imports it from."""
    original = imported_name(unit, name).rpartition(".")[2]
    packaged = any(
        _is_standard_file(entry) and (name in entry.symbols or file_stem(entry) == original)
        for entry in unit.imports
    )
    return _is_standard_name(original) or (packaged and not _PAYS.search(original))


def is_standard_import(entry: Import) -> bool:
    return _is_standard_file(entry) or _is_standard_name(file_stem(entry))


def could_be_inherited(function: str) -> bool:
    """Whether a standard base is likely to have a function of this name."""
    return function.startswith("_") or function in _INHERITED_FUNCTIONS


def file_stem(entry: Import) -> str:
    return posixpath.basename(entry.path).removesuffix(".sol")


def _is_standard_name(name: str) -> bool:
    return name.removesuffix("Upgradeable").removesuffix("UpgradeSafe") in _NAMES or bool(
        _INTERFACE.match(name)
    )


def _is_standard_file(entry: Import) -> bool:
    return bool(_PACKAGE.search(entry.path)) and not _PAYS.search(file_stem(entry))
