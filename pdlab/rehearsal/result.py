"""The outcome of a rehearsal."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from pdlab.rehearsal.findings import Finding, Kind

_MOST_SHOWN = 10


def percentiles(times: Sequence[float]) -> dict[str, float | None]:
    ordered = sorted(times)
    return {
        name: round(ordered[math.ceil(share * len(ordered)) - 1], 1) if ordered else None
        for name, share in (("p50", 0.5), ("p95", 0.95), ("max", 1))
    }


@dataclass(frozen=True)
class Rehearsal:
    """What a rehearsal found. It prints as a summary, and knows whether it `passed`.

    Attributes:
        config: The name of the session config.
        seed: The seed that repeats it.
        strategies: The strategy that each scripted subject followed.
        decisions: The number of choices that the server confirmed to scripted subjects.
        findings: Where the exports differ from what the subjects did and were told.
        failures: The pages, sockets and entries of the server's log that failed, other than by
            an injected fault.
        faults: How many faults of each kind were injected.
        reply_ms: Percentiles of the time from a choice to its confirmation.
        page_ms: Percentiles of the wait for any other screen, from the first to the payment.
        creation_seconds: The time that it took to create the lab session.
        exports: The text of each CSV export, by name.
        longest_waits: The longest that a subject waited, in seconds, for each kind of wait.
    """

    config: str
    seed: int
    strategies: dict[int, str] = field(repr=False)
    decisions: int
    findings: tuple[Finding, ...]
    failures: tuple[str, ...]
    faults: dict[str, int]
    reply_ms: dict[str, float | None]
    page_ms: dict[str, float | None]
    creation_seconds: float
    exports: dict[str, str] = field(repr=False)
    longest_waits: dict[str, float] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        """Whether choices were made, and nothing went wrong."""
        return self.decisions > 0 and not self.findings and not self.failures

    @property
    def problems(self) -> list[str]:
        """A sentence for each thing that went wrong, in play or in what was stored."""
        repeated = Counter(self.failures).items()
        failures = [f"{text} ({count} times)" if count > 1 else text for text, count in repeated]
        return [*failures, *map(str, self.findings)]

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON. `errors` counts all that went wrong, apart from what is `lost`."""
        found = Counter(finding.kind for finding in self.findings)
        return {
            "config": self.config,
            "subjects": len(self.strategies),
            "seed": self.seed,
            "passed": self.passed,
            "decisions": self.decisions,
            **{kind: found[kind] for kind in get_args(Kind)},
            "errors": len(self.failures) + len(self.findings) - found["lost"],
            "reply_ms": self.reply_ms,
            "page_ms": self.page_ms,
            "creation_seconds": round(self.creation_seconds, 2),
            "longest_wait_seconds": {
                kind.split()[-1]: seconds for kind, seconds in self.longest_waits.items()
            },
            "faults": self.faults,
            "problems": self.problems,
        }

    def __str__(self) -> str:
        data, problems = self.to_dict(), self.problems
        injected = [f"{name.replace('_', ' ')}: {n:,}" for name, n in sorted(self.faults.items())]
        facts = {
            "Confirmed choices": f"{self.decisions:,}",
            "Lost": data["lost"],
            "Doubled": data["doubled"],
            "Altered": data["altered"],
            "Wrong payments": data["wrong_payments"],
            "Other errors": len(self.failures),
            "Reply to a choice": _times(self.reply_ms),
            "Wait for a screen": _times(self.page_ms),
            "Longest waits": ", ".join(f"{s:.0f} s {k}" for k, s in self.longest_waits.items()),
            "Creating the session": f"{self.creation_seconds:.1f} s",
            "Faults injected": ", ".join(injected) or "none",
        }
        more = len(problems) - _MOST_SHOWN
        passed = "Passed: the exports and payments agree with all that was sent and seen."
        lines = [
            f"Rehearsal of {self.config} with {data['subjects']} subjects, seed {self.seed}\n",
            *(f"{name:<22}{value}" for name, value in facts.items()),
            f"\n{passed if self.passed else 'FAILED.'}",
            *problems[:_MOST_SHOWN],
        ]
        if more > 0:
            lines.append(f"{more:,} more are listed with --format json.")
        return "\n".join(lines)


def _times(ms: dict[str, float | None]) -> str:
    if ms["p50"] is None:
        return "not measured, as all fell into outages"
    return f"{ms['p50']:,.0f} ms (median), {ms['p95']:,.0f} ms (95%), {ms['max']:,.0f} ms (max)"
