"""What bears on an ordered pair at an origin: its links, its common neighbours, and the facts between its groups."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Ints, Mask, Singles
from .history import CountedPast
from .tally import COLUMNS, TOTAL

ENTITY_FEATURES = 6 * COLUMNS + 5  # how busy the two are, and the calendar
PAIR_FEATURES = ENTITY_FEATURES + 6 * COLUMNS + 1  # and what has passed between the two, and between their groups
LINK_FEATURES = 4 * COLUMNS
NEIGHBOUR_FEATURES = 4 * COLUMNS


class Links(NamedTuple):
    """One for each directed relation that has linked a pair."""

    pair: Ints
    relation: Ints
    features: Singles


class CommonNeighbours(NamedTuple):
    """One for each way subject → through → object, with the latest directed relation of either hop."""

    pair: Ints
    through: Ints
    first: Ints
    second: Ints
    features: Singles


class PairEvidence(NamedTuple):
    """Of n pairs. Features are counts, which the network squashes."""

    pair: Singles  # [n, PAIR_FEATURES], which begin with the ENTITY_FEATURES
    subject_habits: Singles  # [n, relations]
    object_habits: Singles  # [n, relations]
    possible: Mask  # [n]: not an entity with itself, unless the log has such facts
    grouped: Ints  # the pairs whose groups are joined by facts other than their own
    links: Links
    neighbours: CommonNeighbours
    relation_shares: Singles  # these two are the history's
    sequel_shares: Singles


def gather(history: CountedPast, subject: Ints, object_: Ints, origin: Ints) -> PairEvidence:
    """For pairs [n], each as it stood at its own origin [n]."""
    out, back = np.zeros_like(subject), np.ones_like(subject)
    busy = [
        *(history.by_direction.at(end, way, origin) for end in (subject, object_) for way in (out, back)),
        history.new_partners.at(subject, out, origin),
        history.new_partners.at(object_, back, origin),
    ]
    subject_group, object_group = history.group[subject], history.group[object_]
    same_group, loop = subject_group == object_group, subject == object_
    sent, received = history.sent.at(subject, object_, origin), history.sent.at(object_, subject, origin)
    groups = history.between_groups.at(subject_group, object_group, origin)
    pair = [
        sent,
        received,
        history.contacts.at(subject, object_, origin),
        history.by_group.at(subject, object_group, origin),
        history.by_group.at(object_, subject_group, origin),
        groups,
        same_group[:, None],
    ]
    own = (sent[:, TOTAL] + received[:, TOTAL]) * (1 + same_group)  # within a group, both edges of a fact count
    subject_is_quieter = (busy[0] + busy[1] - busy[2] - busy[3])[:, TOTAL] <= 0
    return PairEvidence(
        pair=np.hstack([*busy, _calendar(history, origin), loop[:, None], *pair], dtype=np.float32),
        subject_habits=history.habits(subject, 0, origin),
        object_habits=history.habits(object_, 1, origin),
        possible=~loop | history.has_loops,
        grouped=np.flatnonzero((groups[:, TOTAL] > own) & ~loop),
        links=_links(history, subject, object_, origin),
        neighbours=_neighbours(history, subject, object_, origin, np.where(subject_is_quieter, subject, object_)),
        relation_shares=history.relation_shares,
        sequel_shares=history.sequel_shares,
    )


def _calendar(history: CountedPast, origin: Ints) -> Singles:
    """[n, 4]: where the window lies in the week and in the day, if it is shorter than they are."""
    horizon, _, day = history.timing
    calendar = np.zeros((len(origin), 4), dtype=np.float32)
    for column, period in ((0, 7 * day), (2, day)):
        if horizon < period:
            angle = 2 * np.pi * (origin % period) / period
            calendar[:, column : column + 2] = np.exp(np.column_stack([np.sin(angle), np.cos(angle)])) / 2
    return calendar


def _links(history: CountedPast, subject: Ints, object_: Ints, origin: Ints) -> Links:
    pair, place, relation = history.links(subject, object_, origin)
    origin = origin[pair]
    features = [
        history.by_link.at(place, relation, origin),
        history.by_link.at(place, relation ^ 1, origin),
        history.by_relation.at(subject[pair], relation, origin),
        history.by_relation.at(object_[pair], relation ^ 1, origin),
    ]
    return Links(pair, relation, np.hstack(features))


def _neighbours(history: CountedPast, subject: Ints, object_: Ints, origin: Ints, quieter: Ints) -> CommonNeighbours:
    """Those of the quieter end's latest partners that the other end has met too. So a hub costs no more than a leaf."""
    partners, busier = history.partners(quieter, origin), subject + object_ - quieter
    pair, column = np.nonzero((partners >= 0) & (partners != busier[:, None]) & (subject != object_)[:, None])
    through = partners[pair, column]
    met = np.less(*history.contacts.spans(busier[pair], through, origin[pair]))
    pair, through = pair[met], through[met]
    origin, hops = origin[pair], ((subject[pair], through), (through, object_[pair]))
    first, second = (history.contacts.index.relation[history.contacts.spans(*hop, origin)[1] - 1] for hop in hops)
    features = [
        *(history.contacts.at(*hop, origin) for hop in hops),
        *(history.by_direction.at(through, np.full_like(through, way), origin) for way in (0, 1)),
    ]
    return CommonNeighbours(pair, through, first.astype(np.int64), second.astype(np.int64), np.hstack(features))
