"""The LogGP model of a network, and the times that follow from it. All are in seconds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Network:
    latency: float  # L
    overhead: float  # o, at each end
    gap: float  # g, between messages
    per_byte: float  # G

    @classmethod
    def fit(cls, one_way: Sequence[Sequence[float]], overhead: float, gap: float) -> "Network":
        """`one_way` has the bytes and seconds of a ping-pong's messages, from one byte up."""
        least = one_way[0][1]
        # Least squares through the first point, so the long messages decide it.
        moment = sum((size - 1) * (seconds - least) for size, seconds in one_way)
        per_byte = moment / sum((size - 1) ** 2 for size, _ in one_way)
        overhead = min(overhead, least / 2)
        return cls(least - 2 * overhead, overhead, gap, per_byte)

    def messages(self, count: int, size: float) -> float:
        """From one rank, or to one, back to back."""
        if count == 0:
            return 0
        between = (count - 1) * max(self.gap, self.overhead)
        return self.latency + 2 * self.overhead + between + count * (size - 1) * self.per_byte

    def broadcast(self, ranks: int, size: float) -> float:
        """Down a binomial tree. A reduction goes up one."""
        return math.ceil(math.log2(ranks)) * self.messages(1, size)

    def all_to_all(self, ranks: int, size: float) -> float:
        """Each rank holds `size` bytes."""
        return self.messages(ranks - 1, size / ranks)

    def transform(self, way: str, ranks: int, size: float, alone: float) -> float:
        """For each plane of `size` bytes, which one rank transforms that way in `alone`."""
        if way == "gathered":
            return alone + 2 * self.messages(ranks - 1, size / ranks)
        exchanges = {"planes": 0, "slabs": 1, "slabs, turned back": 2}[way]
        return alone / ranks + exchanges * self.all_to_all(ranks, size / ranks)


@dataclass
class Job:
    """A subtraction from one shared file."""

    setup: float  # Every rank's: the model and the plan.
    work: float  # One rank's, for all the rows.
    model_bytes: float
    data_bytes: float
    copy_alone: float  # Rank 0's copy of all but the visibilities, before the others start.

    def times(self, factor: float) -> "Job":
        """With that many times the rows."""
        return Job(
            self.setup,
            factor * self.work,
            self.model_bytes,
            factor * self.data_bytes,
            factor * self.copy_alone,
        )

    def seconds(self, ranks: int, network: Network, copy_rate: float) -> float:
        """The disk works while the ranks do, so the slower of the two counts."""
        small_collectives = 20
        talk = network.broadcast(ranks, self.model_bytes)
        talk += small_collectives * network.broadcast(ranks, 100)
        shared = max(self.work / ranks, self.data_bytes / copy_rate)
        return self.setup + talk + (self.copy_alone if ranks > 1 else 0) + shared

    def ranks_to_fill(self, copy_rate: float) -> float:
        """From this many on, the disk is the limit."""
        return self.work * copy_rate / self.data_bytes
