"""The network that gives each item of evidence its positive weight.

weight(item) = strength(item) · trust(its source) · emphasis(its candidate and kind). The emphasis sees all of a
candidate's evidence, so it can tell rules that repeat one another from rules that agree.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ....graph.facts import Ints, Singles
from ....rules.rule import NO_STEP
from ...tensors import add_rows, lookup, plus_, times
from ..network import positive
from .evidence import ALONE, FEATURES, Evidence
from .graph import ANY
from .mining import LONGEST
from .sources import KINDS, NEAR, RELIABILITY, SOURCE_FEATURES

TOKENS = LONGEST + 2  # rows of `seen` for each relation: as each hop of a chain, and as each kind of trait
_STRENGTHS, _CHANNELS = 2, 4
_POOLED = KINDS * _STRENGTHS * _CHANNELS
_FAINT = 1e-3


class Weights(NamedTuple):
    background: Tensor  # [B, C]
    kinds: Tensor  # [B, C, KINDS], the sums of the items' weights
    remainder: Tensor  # [B], shared by the entities that are no candidate
    strength: Tensor  # [items, strengths]
    trust: Tensor  # [sources, strengths]

    @property
    def total(self) -> Tensor:
        """The numerator [B, C]."""
        return self.background + self.kinds.sum(dim=2)


class EvidenceNetwork(nn.Module):
    """It has no vector for any entity or rule, so new ones need no training."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.asked = nn.Parameter(torch.zeros(0, dimension))  # a row for each directed relation
        self.gates = nn.Parameter(torch.zeros(0, 3 * dimension))
        self.had = nn.Parameter(torch.zeros(0, dimension))
        self.seen = nn.Parameter(torch.zeros(0, dimension))
        self.own_formula = nn.Parameter(torch.zeros(0, FEATURES))
        self.formula = nn.Linear(FEATURES, 1, bias=False)
        nn.init.constant_(self.formula.weight, 0.3)
        self.of_subject = nn.Linear(3, dimension)
        self.of_query = nn.Linear(dimension, 6 * dimension)
        self.of_source = nn.Linear(KINDS * (SOURCE_FEATURES + 1), dimension, bias=False)
        self.to_trust = nn.Linear(dimension, _STRENGTHS * _CHANNELS)
        self.of_context = nn.Linear(FEATURES - ALONE.start, dimension, bias=False)
        self.of_evidence = nn.Linear(_POOLED + FEATURES, dimension, bias=False)
        self.of_best = nn.Linear(_POOLED + FEATURES, dimension)
        self.deeper = nn.Linear(dimension, dimension, bias=False)
        self.deepest = nn.Linear(dimension, dimension, bias=False)
        self.to_background = nn.Linear(dimension, 1)
        self.to_emphasis = nn.Linear(dimension, KINDS + 1)
        self.to_remainder = nn.Linear(dimension, 1)

    def formulas(self, relation: Tensor) -> Tensor:
        """The shortlist's coefficients [B, FEATURES]."""
        return self.formula.weight + lookup(self.own_formula, relation)

    def coefficients(self, relation: Ints) -> Singles:
        """Those, as they are now, for gathering."""
        return self.formulas(torch.tensor(relation, device=self.asked.device)).detach().cpu().numpy()

    def forward(self, evidence: Evidence[Tensor]) -> Weights:
        relation, present = evidence.relation, evidence.candidate >= 0
        size, places = len(relation), present.numel()
        owner = torch.arange(places, device=relation.device) // present.shape[1]
        had = add_rows(self.had, evidence.has_relation, evidence.has_weight, evidence.has_place, places + size)
        had, subject_had = had.split([places, size])
        query = (lookup(self.asked, relation) + subject_had + self.of_subject(evidence.subject.log1p() / 3)).relu()
        shifts, gates = self.of_query(query).chunk(2, dim=1)
        source_shift, shift, deep_shift = shifts.chunk(3, dim=1)
        source_gate, had_gate, evidence_gate = (1 + gates + lookup(self.gates, relation)).chunk(3, dim=1)

        trust = self._trust(evidence, source_gate, source_shift)
        strength = torch.stack([evidence.item_there, evidence.item_there * evidence.item_back]).sqrt_()
        one_way, both_ways = (
            add_rows(channels, evidence.item_source, each, evidence.item_slot, places * KINDS).view(places, -1)
            for channels, each in zip(trust.unbind(dim=1), strength, strict=True)
        )
        features = evidence.features.flatten(0, 1)
        seen = torch.cat([(one_way + _FAINT).log() / 4, (both_ways + _FAINT).log() / 4, features], dim=1)
        by_query = seen.detach().view(*present.shape, -1)  # a candidate is measured against the query's others
        mean = by_query.mean(dim=1)
        best = self.of_best(by_query.amax(dim=1) - mean)

        context = plus_(times(had, had_gate, owner) + self.of_context(features[:, ALONE]), shift, owner).relu_()
        setting = self.deeper(context).addmm_(seen, self.of_evidence.weight.T)
        setting = plus_(setting, deep_shift + best - self.of_evidence(mean), owner).relu_()
        emphasis = self.to_emphasis(setting + self.deepest(times(setting, evidence_gate, owner)).relu_())
        sums = (one_way + both_ways)[:, ::_CHANNELS]
        # Evidence can lower a candidate's background, but only its items can raise it.
        background = positive(self.to_background(context)[:, 0]) * emphasis[:, KINDS].sigmoid()
        return Weights(
            background=background.view_as(present) * present,
            kinds=(positive(emphasis[:, :KINDS]) * sums).view(*present.shape, KINDS),
            remainder=positive(self.to_remainder((query + best).relu())[:, 0] + 3),
            strength=strength.T,
            trust=trust[:, :, 0],
        )

    def _trust(self, evidence: Evidence[Tensor], gate: Tensor, shift: Tensor) -> Tensor:
        """[sources, strengths, channels]. Channel 0 weighs the items; all describe their candidate."""
        kind, steps, query = evidence.source_kind, evidence.source_steps, evidence.source_query
        hop = torch.arange(LONGEST, device=kind.device)
        token = (steps - ANY) * TOKENS + hop + ((kind > NEAR) * (kind - NEAR + LONGEST - 1))[:, None]
        number = torch.arange(steps.numel(), device=kind.device) // LONGEST
        seen = add_rows(self.seen, token.view(-1), (steps != NO_STEP).float().view(-1), number, len(kind))
        figures = nn.functional.pad((evidence.source_features + _FAINT).log() / 3, (0, 1), value=1.0)
        by_kind = ((kind[:, None] == hop[:KINDS])[:, :, None] * figures[:, None]).flatten(1)
        hidden = plus_(times(seen, gate, query) + self.of_source(by_kind), shift, query).relu_()
        logit: Tensor = self.to_trust(hidden) + evidence.source_features[:, RELIABILITY, None].log()
        # Of two chains that say the same, the shorter should be the reason.
        brevity = (1 - (steps != NO_STEP).sum(dim=1))[:, None, None] * (hop[:_CHANNELS] == 0)
        return (logit.view(-1, _STRENGTHS, _CHANNELS) + brevity).clamp(-20, 10).exp()
