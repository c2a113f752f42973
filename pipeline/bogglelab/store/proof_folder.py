"""A proof's folder: its plan, and a record of each chunk of its classes.

A record says which of the chunk's boards have been searched, and lists all of those that reach its
threshold. Each is true on its own, so any process may replace one with another.
"""

import gzip
import hashlib
import json
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec

from bogglelab.config.stored import Json, StoredVariant, UnknownKeyError
from bogglelab.errors import InputError, RunError
from bogglelab.store import claim
from bogglelab.store.damage import DamageError, read_decoded
from bogglelab.store.folder import PROOF, PROOF_ROWS
from bogglelab.store.heartbeats import Heartbeat, live_heartbeats
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import FORMAT
from bogglelab.store.status import State, Status, run_status
from bogglelab.store.storage import Storage

RECORDS = "_classes"
_RECORD_NAME = r"\d{11}\.json\.gz"

TileSets = tuple[tuple[int, ...], ...]  # of codes: positions among the source's tiles


class ProofPlan(msgspec.Struct, frozen=True, dict=True):
    """What a proof is about, and how its boards are divided. It never changes."""

    settings: Json  # a `StoredVariant`
    objective: str
    dice: tuple[tuple[str, ...], ...]  # of which each open cell needs one, if there are any
    cells: TileSets
    top: int | None  # or None, to list all that reach the threshold
    threshold: int  # asked for, or that of the `known` boards
    known: dict[str, int]  # the best boards that a search found beforehand, with their values
    buckets: tuple[TileSets, ...]  # [cell]
    positions: int
    chunk_size: int

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()

    @cached_property
    def variant(self) -> StoredVariant:
        return StoredVariant.from_json(self.settings)

    @property
    def starts(self) -> range:
        """The first position of each chunk."""
        return range(0, self.positions, self.chunk_size)

    def stop_of(self, start: int) -> int:
        return min(start + self.chunk_size, self.positions)


class ChunkRecord(msgspec.Struct):
    """How far one chunk has got. All its classes before `next` are searched, but for `pending`."""

    fingerprint: str
    start: int
    stop: int
    next: int
    pending: list[TileSets]
    threshold: int
    boards: dict[str, int]
    cpu_seconds: float

    @property
    def is_finished(self) -> bool:
        return self.next == self.stop and not self.pending

    @property
    def done(self) -> int:
        """How many of its positions are finished."""
        return self.next - self.start - (1 if self.pending else 0)


class ProofFolder:
    """Reads and writes the records of one plan."""

    def __init__(self, storage: Storage, plan: ProofPlan) -> None:
        self.storage, self.plan = storage, plan

    def read(self, start: int) -> ChunkRecord | DamageError | None:
        """Read a chunk's record, or what is wrong with it. None means that it has none."""
        name = _record_name(start)
        if not self.storage.exists(name):
            return None
        try:
            record = read_decoded(self.storage, name, _decode_record)
        except DamageError as error:
            return error
        wanted = self.plan.fingerprint, start, self.plan.stop_of(start)
        if (record.fingerprint, record.start, record.stop) != wanted:
            return DamageError(self.storage, name, "belongs to another proof or chunk")
        return record

    def read_all(self, but: Container[int] = ()) -> Iterator[ChunkRecord | DamageError]:
        """Read every record that there is, but for those of some chunks."""
        names = set(self.storage.names_under(RECORDS))
        starts = [n for n in self.plan.starts if n not in but and _record_name(n) in names]
        return (found for found in self.storage.map(self.read, starts) if found is not None)

    def write(self, record: ChunkRecord) -> None:
        packed = gzip.compress(msgspec.json.encode(record), 1, mtime=0)  # for its checksum, too
        self.storage.write(_record_name(record.start), packed)


def _record_name(start: int) -> str:
    return f"{RECORDS}/{start:011}.json.gz"


def _decode_record(data: bytes) -> ChunkRecord:
    return msgspec.json.decode(gzip.decompress(data), type=ChunkRecord)


def existing_plan(storage: Storage, *, overwrite: bool) -> ProofPlan | None:
    """Return the proof to continue, or None to start one. Refuse a folder of other files."""
    storage.require_usable()
    names = storage.names()  # before the plan, which a rival may be creating
    if storage.exists(PROOF):
        return None if overwrite else read_plan(storage)
    if strangers := claim.strangers(names):
        raise InputError(
            f"{storage.label} is not a proof's folder, and is not empty: it holds {strangers[0]}. "
            "Choose another folder with --out."
        )
    return None


def read_plan(storage: Storage) -> ProofPlan:
    """Read a proof's plan, and check it against its fingerprint."""
    try:
        data = json.loads(storage.read(PROOF))
        if data["format"] > FORMAT:
            raise UnknownKeyError
        plan = msgspec.convert(data["plan"], ProofPlan)
        if plan.fingerprint == data["fingerprint"] and plan.variant:
            return plan
    except UnknownKeyError:
        raise InputError(f"{storage.shown(PROOF)} is from a later bogglelab. Upgrade.") from None
    except (ValueError, LookupError, TypeError, msgspec.ValidationError):
        pass
    raise RunError(f"{storage.shown(PROOF)} is damaged. Start the proof over with --overwrite.")


def propose_plan(storage: Storage, plan: ProofPlan, own: Heartbeat) -> ProofPlan:
    """Make `plan` the folder's, unless a rival was first. Return the one that stands."""
    data = {"format": FORMAT, "fingerprint": plan.fingerprint, "plan": plan}
    text = msgspec.json.encode(data) + b"\n"
    if own.overwriting:
        storage.delete([PROOF_ROWS, *storage.names_like(RECORDS, _RECORD_NAME)])
        storage.write(PROOF, text)
        own.overwriting = False  # others may join from here on
        own.write(storage)
    else:
        storage.create(PROOF, text)
    return read_plan(storage)


class ProofStatus(NamedTuple):
    """How far a proof has got."""

    folder: str
    state: State
    done: int  # positions
    total: int
    per_second: float
    cpu_seconds: float
    damaged: list[str]

    @classmethod
    def of(cls, storage: Storage) -> "ProofStatus":
        processes, plan = live_heartbeats(storage), read_plan(storage)
        found = list(ProofFolder(storage, plan).read_all())
        records = [each for each in found if isinstance(each, ChunkRecord)]
        damaged = [each.name for each in found if isinstance(each, DamageError)]
        done, rate = sum(r.done for r in records), sum(p.boards_per_second for p in processes)
        state: State = "running" if processes else "stopped"
        if done == plan.positions and not processes and storage.exists(PROOF_ROWS):
            state = "complete"
        seconds = sum(record.cpu_seconds for record in records)
        return cls(storage.label, state, done, plan.positions, rate, seconds, damaged)

    def to_json(self) -> Json:
        data: Json = {
            "state": self.state,
            "share_done": self.done / self.total,
            "cpu_seconds": self.cpu_seconds,
        }
        if self.per_second:
            data["seconds_left"] = (self.total - self.done) / self.per_second
        if self.damaged:
            data["damaged"] = self.damaged
        return data


def run_or_proof_status(location: str) -> Status | ProofStatus:
    """Find out how far the run or the proof in a folder has got."""
    storage = storage_at(location)
    return ProofStatus.of(storage) if storage.exists(PROOF) else run_status(location)
