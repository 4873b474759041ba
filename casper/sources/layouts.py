"""What a Foundry, Hardhat or Truffle project's settings say about where its files are."""

import logging
import posixpath
from dataclasses import dataclass
from typing import Any

from casper.sources.imports import Remapping, read_remappings, remap
from casper.sources.trees import Tree

logger = logging.getLogger(__name__)

_FOUNDRY = ("foundry.toml", "remappings.txt")
SETTINGS_FILES = (
    *_FOUNDRY,
    *(f"hardhat.config.{suffix}" for suffix in ("js", "ts", "cjs", "mjs", "cts")),
    "truffle-config.js",
    "truffle.js",
)
_TEST_SUFFIXES = (".t.sol", ".s.sol")
_MOST_SETTINGS_BYTES = 1_000_000


@dataclass(frozen=True)
class Layout:
    """A project. Its folders are whole paths in the tree.

    Attributes:
        libraries: Where its dependencies are installed.
        builds: Where the compiler writes.
        tests: Where its tests and deployment scripts are.
    """

    root: str
    remappings: list[Remapping]
    libraries: list[str]
    builds: list[str]
    tests: list[str]

    def remapped(self, importer: str, imported: str) -> str | None:
        """The whole path at which a remapping puts an import, if one does."""
        target = remap(posixpath.relpath(importer, self.root), imported, self.remappings)
        return target and posixpath.join(self.root, target)

    def is_test(self, path: str) -> bool:
        return path.endswith(_TEST_SUFFIXES) or any(path.startswith(f"{folder}/") for folder in self.tests)


def read_layout(tree: Tree, folder: str) -> Layout | None:
    """None unless the folder is a project's root."""
    present = [name for name in SETTINGS_FILES if tree.is_file(posixpath.join(folder, name))]
    if not present:
        return None
    profile, listed = _foundry_settings(tree, folder, present)

    def folders(key: str, *usual: str) -> list[str]:
        value = profile.get(key, list(usual))
        names = value if isinstance(value, list) else [value]
        return [posixpath.normpath(posixpath.join(folder, str(name))) for name in names]

    def outside_sources(paths: list[str]) -> list[str]:
        sources = folders("src", "src")
        return [path for path in paths if not any(f"{own}/".startswith(f"{path}/") for own in sources)]

    libraries = folders("libs", "lib", "dependencies") if present[0] in _FOUNDRY else []
    configured = profile.get("remappings")
    return Layout(
        folder,
        _foundry_remappings([*listed, *(configured if isinstance(configured, list) else [])]),
        outside_sources(libraries),
        outside_sources(folders("out", "out", "artifacts", "build", "cache")),
        outside_sources(folders("test", "test") + folders("script", "script")),
    )


def _foundry_remappings(lines: list[object]) -> list[Remapping]:
    """Unlike solc, Foundry keeps the first of two with one prefix, and ends each folder with a slash."""

    def closed(path: str) -> str:
        return path if not path or path.endswith(("/", ".sol")) else f"{path}/"

    targets: dict[tuple[str, str], str] = {}
    for context, prefix, target in read_remappings(lines):
        targets.setdefault((context, closed(prefix)), closed(target))
    return [Remapping(*key, target) for key, target in targets.items()]


def _foundry_settings(tree: Tree, folder: str, present: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The default profile of foundry.toml, and the lines of remappings.txt."""
    import tomllib  # a scan outside a project does not need it

    def text(name: str) -> str:
        data = tree.read(posixpath.join(folder, name), _MOST_SETTINGS_BYTES) if name in present else b""
        return data.decode("utf-8-sig", "replace")

    listed: list[str] = []
    try:
        listed = text("remappings.txt").splitlines()
        return dict(tomllib.loads(text("foundry.toml")).get("profile", {}).get("default", {})), listed
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        logger.warning(
            "warning: the settings in %r are unreadable (%s), so the usual folders are assumed; mend them",
            tree.label(folder),
            error,
        )
        return {}, listed
