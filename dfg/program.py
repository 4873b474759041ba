"""Parsed files joined by their imports: which declaration a name means, and who inherits from whom."""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from dfg.expressions import deeper
from dfg.syntax import Contract, Declaration, Function, Import, Node, Symbol, Unit, Using

Links = Mapping[tuple[str, str], str]
"""The file that an import means, by the importing file and the import's text, as remappings decide it."""


def resolve_import(importer: str, imported: str, paths: Collection[str]) -> str | None:
    """The one of `paths` that an import means: its exact place, or else the only path that ends with it."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), imported))
    if imported.startswith("."):
        return beside if beside in paths else None
    if imported in paths:
        return imported
    if beside in paths:
        return beside
    endings = [path for path in paths if path.endswith(f"/{imported}")]
    return endings[0] if len(endings) == 1 else None


def imported_name(unit: Unit, name: str) -> str:
    """What a name is called in the file that it is imported from."""
    return next((entry.symbols[name] for entry in unit.imports if name in entry.symbols), name)


def dotted_name(node: Node) -> str:
    return f"{dotted_name(node.children[0])}.{node.text}" if node.kind == "member" else node.text


class Program:
    def __init__(self, units: Iterable[Unit], links: Links | None = None) -> None:
        self.units = list(units)
        by_path = {posixpath.normpath(unit.file.path): unit for unit in self.units}
        self._imported: dict[Import, Unit] = {}
        for importer, unit in by_path.items():
            for entry in unit.imports:
                path = (links or {}).get((unit.file.path, entry.path))
                path = posixpath.normpath(path) if path else resolve_import(importer, entry.path, by_path)
                if path in by_path:
                    self._imported[entry] = by_path[path]
        self._has_loose_imports = len(self._imported) < sum(len(unit.imports) for unit in self.units)
        self._lineages: dict[Contract, list[Contract]] = {}
        self._lookups: dict[tuple[Contract | Unit, str], list[Declaration]] = {}

    @cached_property
    def contracts(self) -> list[Contract]:
        return [contract for unit in self.units for contract in unit.contracts]

    @cached_property
    def global_usings(self) -> list[tuple[Contract | Unit, Using]]:
        return [(unit, using) for unit in self.units for using in unit.usings if using.is_global]

    def is_resolved(self, entry: Import) -> bool:
        return entry in self._imported

    def lookup(self, scope: Contract | Unit, name: str) -> list[Declaration]:
        """What a name, plain or dotted, means in a scope. Nearer declarations come first."""
        if (found := self._lookups.get((scope, name))) is None:
            found = self._lookups[scope, name] = self._search(scope, name)
        return found

    def members(self, owner: Declaration | None, name: str) -> list[Declaration]:
        """What `owner.name` means."""
        if isinstance(owner, Contract):
            return [found for base in self.lineage(owner) for found in base.by_name.get(name, ())]
        if isinstance(owner, Symbol):
            return [value for value in owner.values if value.name == name]
        return self._exported(owner, name) if isinstance(owner, Unit) else []

    def _search(self, scope: Contract | Unit, name: str) -> list[Declaration]:
        if "." in name:
            first, *rest = name.split(".")
            found = self.lookup(scope, first)
            for part in rest:
                found = self.members(found[0], part) if found else []
            return found
        if isinstance(scope, Contract):
            return self.members(scope, name) or self.lookup(scope.unit, name)
        if found := self._exported(scope, name):
            return found
        # Joined and remapped sources keep imports that lead nowhere, although the names are at hand.
        if not (scope.imports and self._has_loose_imports):
            return []
        original = imported_name(scope, name)
        holders = [unit for unit in self.units if original in unit.by_name]
        # A guess between two different declarations could pass over the one that is deployed.
        is_clear = len({unit.file.code for unit in holders}) == 1
        return holders[0].by_name[original] if is_clear else []

    def _exported(self, start: Unit, wanted: str) -> list[Declaration]:
        queue = [(start, wanted)]
        seen = set(queue)
        for unit, name in queue:
            if name in unit.by_name:
                return unit.by_name[name]
            for entry in unit.imports:
                if (imported := self._imported.get(entry)) is None:
                    continue
                if entry.alias == name:
                    return [imported]
                visible = name in entry.symbols or not (entry.symbols or entry.alias)
                if visible and (step := (imported, entry.symbols.get(name, name))) not in seen:
                    seen.add(step)
                    queue.append(step)
        return []

    def base(self, contract: Contract, specifier: Node) -> Contract | None:
        found = self.lookup(contract.unit, dotted_name(specifier.children[0]))
        return next((item for item in found if isinstance(item, Contract) and item is not contract), None)

    def lineage(self, contract: Contract, depth: int = 0) -> list[Contract]:
        """The contract and its known ancestors, in Solidity's linearised (C3) order."""
        if contract not in self._lineages:
            self._lineages[contract] = [contract]  # ends a cycle of bases
            bases = [base for entry in reversed(contract.bases) if (base := self.base(contract, entry))]
            ancestors = _merge([*(self.lineage(base, deeper(depth)) for base in bases), bases])
            self._lineages[contract] = list(dict.fromkeys([contract, *ancestors]))
        return self._lineages[contract]

    def implementation(
        self, contract: Contract, function: Function, after: Contract | None = None
    ) -> Function:
        """The override of `function` that runs in `contract`; for `super`, the first one past `after`."""
        lineage = self.lineage(contract)
        for owner in lineage[lineage.index(after) + 1 :] if after in lineage else lineage:
            for candidate in owner.by_name.get(function.name, ()):
                if (
                    isinstance(candidate, Function)
                    and candidate.body
                    and candidate.signature == function.signature
                ):
                    return candidate
        return function

    def entry_points(self, contract: Contract) -> list[Function]:
        """The constructors, and the functions that a transaction can call."""
        found: dict[object, Function] = {}
        for owner in self.lineage(contract):
            for function in owner.functions:
                if function.body and function.kind == "constructor":
                    found[function] = function
                elif function.body and function.callable_from_outside:
                    found.setdefault(function.signature, function)
        return list(found.values())

    def is_deployable(self, contract: Contract) -> bool:
        """False for interfaces, libraries and abstract contracts, which before 0.6 had no keyword."""
        getters = {variable.name for variable in contract.variables}
        unwritten = any(
            function.body is None and function.name not in getters for function in contract.functions
        )
        return contract.kind == "contract" and not unwritten


def _merge(orders: list[list[Contract]]) -> list[Contract]:
    merged = []
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders if not any(order[0] in other[1:] for other in orders))
        head = next(heads, orders[0][0])  # an order that solc would refuse still gets a result
        merged.append(head)
        orders = [[item for item in order if item is not head] for order in orders]
    return merged
