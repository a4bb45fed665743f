"""A segment's dictionaries, and the symbols of a whole trace."""

from collections import defaultdict
from dataclasses import dataclass

from kreel.fb.Cgroup import CgroupT
from kreel.fb.Definitions import DefinitionsT
from kreel.fb.LocationKind import LocationKind
from kreel.fb.Mapping import MappingT
from kreel.fb.Module import ModuleT
from kreel.fb.Symbol import SymbolT
from kreel.fb.Task import TaskT

from .tables import numbers


@dataclass(frozen=True)
class Location:
    address: int
    module: ModuleT | None
    offset: int
    is_return: bool = False

    @property
    def is_truncation(self) -> bool:
        """It stands for callers that were too deep to record."""
        return self.is_return and self.address == 0 and not self.module


class Dictionaries:
    """Entry number n is at position n, and position 0 is what "none" stands for."""

    def __init__(self) -> None:
        self.frames_read = 0
        self.tasks: list[TaskT | None] = [None]
        self.cgroups: list[CgroupT | None] = [None]
        self.modules: list[ModuleT | None] = [None]
        self.mappings: list[MappingT | None] = [None]
        self.locations: list[Location] = [Location(0, None, 0)]
        self.stacks: list[tuple[Location, ...]] = [()]
        self.kernel_strings: dict[int, bytes] = {}

    def add(self, table: DefinitionsT) -> None:
        if table.ordinal != self.frames_read:
            return
        self.frames_read += 1
        self.tasks += table.tasks or []
        self.cgroups += table.cgroups or []
        self.modules += table.modules or []
        self.mappings += table.mappings or []
        lists = table.locationAddresses, table.locationMappings, table.locationKinds
        for address, mapping, kind in zip(*map(numbers, lists), strict=True):
            self.locations.append(self._locate(address, self.mappings[mapping], kind))
        for location, distance in zip(
            numbers(table.stackLocations), numbers(table.stackCallers), strict=True
        ):
            callers = self.stacks[-distance] if distance else ()
            self.stacks.append((self.locations[location], *callers))
        for string in table.kernelStrings or []:
            self.kernel_strings[string.address] = string.text or b""

    def _locate(self, address: int, mapping: MappingT | None, kind: int) -> Location:
        if not mapping:
            return Location(address, None, 0, kind == LocationKind.UserReturn)
        offset = address - mapping.start + mapping.offset
        return Location(address, self.modules[mapping.moduleNumber], offset, kind == LocationKind.UserReturn)


class Symbols:
    def __init__(self, symbols: list[tuple[int, SymbolT]]) -> None:
        """Each symbol comes with the number of the segment that stated it."""
        self._by_module: dict[int, list[tuple[int, SymbolT]]] = defaultdict(list)
        self._names: dict[tuple[int, int, int | None], bytes | None] = {}
        for segment, symbol in symbols:
            self._by_module[symbol.moduleKey].append((segment, symbol))

    def name(self, location: Location, last_segment: int | None = None) -> bytes | None:
        """By the symbols of the whole trace, or by those stated up to this segment."""
        if not location.module:
            return None
        place = location.module.key, location.offset - location.is_return, last_segment
        if place not in self._names:
            self._names[place] = self._find(*place)
        return self._names[place]

    def _find(self, module_key: int, offset: int, last_segment: int | None) -> bytes | None:
        symbols = [
            symbol
            for stated_in, symbol in self._by_module[module_key]
            if 0 <= offset - symbol.start < symbol.size
            and (last_segment is None or stated_in <= last_segment)
        ]
        if not symbols or not all(symbol.name for symbol in symbols):
            return None
        return max(symbols, key=lambda symbol: symbol.start).name
