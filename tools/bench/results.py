"""What a part of the benchmark has found, and the file that keeps it."""

import dataclasses
import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from tools.bench.measure import Cost

Metric = Literal["wall_seconds", "cpu_seconds", "peak_mib"]
METRICS: dict[Metric, str] = {
    "wall_seconds": "wall time",
    "cpu_seconds": "CPU",
    "peak_mib": "memory",
}


@dataclass
class Figure:
    name: str
    value: float
    unit: str = ""  # "x" for a ratio
    at_least: float | None = None
    at_most: float | None = None
    peer: str | None = None  # if it compares Silt with one, which puts it in the chart

    @property
    def is_met(self) -> bool | None:
        """None without a target."""
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


@dataclass
class Work:
    """One job, as several programs have done it. The first of them is Silt."""

    title: str
    note: str = ""
    runs: dict[str, list[Cost]] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)

    def add(self, program: str, cost: Cost) -> None:
        """A run whose result has been checked."""
        self.runs.setdefault(program, []).append(cost)

    def median(self, program: str, metric: Metric = "wall_seconds") -> float:
        return float(statistics.median(getattr(cost, metric) for cost in self.runs[program]))

    def typical(self, program: str) -> Cost:
        return Cost(*(self.median(program, metric) for metric in METRICS))

    def figure(
        self,
        name: str,
        value: float,
        unit: str = "",
        *,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        self.figures.append(Figure(name, value, unit, at_least, at_most))

    def beats(self, peer: str, metric: Metric, times: float | None) -> None:
        """The target is that the peer needs `times` what Silt does, or more."""
        if peer in self.runs:
            name = f"{METRICS[metric]}, {peer} over Silt"
            self.figures.append(Figure(name, self._ratio(peer, metric), "x", times, None, peer))

    def within(self, peer: str, metric: Metric, times: float) -> None:
        """The target is that Silt needs `times` what the peer does, or less."""
        if peer in self.runs:
            name = f"{METRICS[metric]}, Silt over {peer}"
            self.figures.append(Figure(name, 1 / self._ratio(peer, metric), "x", None, times, peer))

    def _ratio(self, peer: str, metric: Metric) -> float:
        return self.median(peer, metric) / self.median(next(iter(self.runs)), metric)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        runs = {name: [Cost(**cost) for cost in costs] for name, costs in saved["runs"].items()}
        return cls(saved["title"], saved["note"], runs, [Figure(**f) for f in saved["figures"]])


@dataclass
class Part:
    name: str
    machine: str
    scale: float
    seconds: float = 0
    error: str | None = None  # why it ended early
    works: list[Work] = field(default_factory=list)

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{self.name}.json").write_text(json.dumps(dataclasses.asdict(self), indent=1))

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_text())
        return cls(**{**saved, "works": [Work.from_json(work) for work in saved["works"]]})
