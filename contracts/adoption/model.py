"""Workstreams, and evidence that a change is in use."""

from datetime import datetime
from enum import StrEnum

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.workflow.evidence import Evidence
from contracts.workflow.facts import OtherItem
from contracts.workflow.part import Part
from contracts.workflow.wakes import OnItems, Wake

NEW_DECISION = "decision"
"""The topic of the relay that seeds a decision's issue."""


class Stage(StrEnum):
    IMPLEMENTATION = "implementation"
    ACTIVATION = "activation"
    BEHAVIOR = "behavior"
    OUTCOME = "outcome"


class Proof(Model):
    """`shown` is what GitHub confirmed, or else an address that nobody has read back."""

    stage: Stage
    at: datetime
    shown: Evidence | str
    by: str | None = None


class Workstream(Model):
    name: str
    items: tuple[OtherItem, ...] = ()

    @property
    def lost(self) -> OtherItem | None:
        """An item that will never carry it out."""
        dropped = ("missing", "not-planned", "unmerged")
        return next((item for item in self.items if item.status in dropped), None)

    @property
    def uncarried(self) -> bool:
        return not self.items or self.lost is not None


class Revisit(Model):
    """`wake` is None once it has fired."""

    typed: str
    wake: Wake | None = None


class Adoption(Part):
    file: str = ""
    """The path under which a decision was first merged."""
    merged_at: datetime | None = None
    workstreams: tuple[Workstream, ...] = ()
    refusal: str = ""
    """Why the workstreams in the body are not tracked."""
    gap_since: datetime | None = None
    """Since when a decision has had no workstreams, or one that nothing carries."""
    revisit: Revisit | None = None
    proofs: tuple[Proof, ...] = ()
    """The latest of each stage."""

    @property
    def follows(self) -> tuple[ItemRef, ...]:
        wake = self.revisit_wake
        awaited = wake.items if isinstance(wake, OnItems) else ()
        return (*awaited, *(item.ref for stream in self.workstreams for item in stream.items))

    @property
    def revisit_wake(self) -> Wake | None:
        return self.revisit.wake if self.revisit else None

    @property
    def uncarried(self) -> list[Workstream]:
        return [stream for stream in self.workstreams if stream.uncarried]

    @property
    def has_gap(self) -> bool:
        return bool(self.refusal or self.uncarried)

    @property
    def adopted(self) -> bool:
        return self.proof_of(Stage.BEHAVIOR) is not None and not self.has_gap

    def proof_of(self, stage: Stage) -> Proof | None:
        return next((proof for proof in self.proofs if proof.stage == stage), None)

    def proved(self, proof: Proof) -> "Adoption":
        return self.evolve(proofs=(*(p for p in self.proofs if p.stage != proof.stage), proof))


class MergedFile(Model):
    """The data of a decision's seed."""

    file: str
    commit: Evidence
    owner: str
