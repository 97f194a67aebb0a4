"""The comparison's three charts, as SVG."""

from pathlib import Path
from statistics import median
from typing import Any

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.ticker import LogLocator  # type: ignore[import]

from results import Result, Trace, by_load_time

matplotlib.rcParams.update({
    "font.size": 10, "axes.titlesize": 10, "axes.spines.top": False, "axes.spines.right": False,
    "axes.axisbelow": True, "grid.color": "#e4e4e4", "legend.frameon": False,
    "svg.hashsalt": "treeline",  # Equal figures then give equal files.
})

COLOURS = {
    "treeline": "#1b7f4b", "treeline-worker": "#0b4528", "treeline-visit": "#74c296",
    "treeline-shortest": "#2aa5a0",
    "handwritten": "#8a8a8a", "limit": "#303030", "flatbuffers": "#d9822b", "protobuf": "#3b78b5",
    "cereal": "#9467bd", "libcbor": "#8c564b", "simdjson": "#d1495b",
}
THOUSANDS = "{x:,.0f}"


def colour(system: str) -> str:
    return COLOURS[system.removesuffix("-prefetched")]


def panels(title: str, count: int, height: float, **shared: bool) -> tuple[Any, Any]:
    figure = Figure(figsize=(9, height), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    return figure, figure.subplots(1, count, squeeze=False, **shared)[0]


def store(figure: Any, path: Path) -> None:
    figure.savefig(path, facecolor="white", metadata={"Date": None, "Creator": None})


def time_axis_end(results: list[Result]) -> float:
    """Room for every bar, except that one system far behind is cut short to keep the rest clear."""
    longest = {r.system: max(r.load_ms) for r in sorted(results, key=lambda r: max(r.load_ms))}
    *_, second, slowest = sorted([*longest.values(), min(longest.values())])
    return 1.3 * (second if len(longest) > 2 and slowest > 2 * second else slowest)


def draw_bars(axes: Any, results: list[Result], end: float) -> None:
    for result in results:
        time, least, most = median(result.load_ms), min(result.load_ms), max(result.load_ms)
        label = f"{time:,.{0 if time >= 10 else 1}f}"
        ours = result.system.startswith("treeline")
        axes.barh(result.system, min(time, end), color=COLOURS["treeline"] if ours else "#b8bfc6")
        if most > 0.8 * end:
            axes.text(min(time, end), result.system, f"{label}{' →' * (time > end)} ", size=9,
                      ha="right", va="center")
        else:
            axes.hlines(result.system, least, most, color="black", linewidth=0.8)
            axes.text(most, result.system, f" {label}", size=9, va="center")
    axes.set(xlim=(0, end))


def draw_load_times(path: Path, results: list[Result]) -> None:
    cases = list(dict.fromkeys(result.case for result in results))
    ranking = [result.system for result in by_load_time(r for r in results if r.case == cases[0])]
    figure, all_axes = panels(f"Loading a town of {results[0].entities:,} entities", len(cases),
                              1.4 + 0.27 * len(ranking), sharex=True, sharey=True)
    for axes, case in zip(all_axes, cases):
        draw_bars(axes, sorted((result for result in results if result.case == case),
                               key=lambda result: -ranking.index(result.system)),
                  time_axis_end(results))
        axes.set(title=case)
        axes.xaxis.set_major_formatter(THOUSANDS)
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="x")
    figure.supxlabel("Milliseconds: the median, with least and most. Shorter is better.", size=10)
    store(figure, path)


def draw_sizes(path: Path, results: list[Result]) -> None:
    figure, (total, each) = panels(f"Load time against town size, {results[0].case}", 2, 4.2)
    largest = max(result.entities for result in results)
    for last in reversed(by_load_time(r for r in results if r.entities == largest)):
        line = [result for result in results if result.system == last.system]
        sizes = [result.entities for result in line]
        style = {"color": colour(last.system), "marker": "o", "markersize": 3,
                 "linestyle": "-" if last.system in COLOURS else "--",
                 "linewidth": 2.4 if last.system == "treeline" else 1.2}
        total.loglog(sizes, [median(r.load_ms) for r in line], **style)
        each.loglog(sizes, [1e3 * median(r.load_ms) / r.entities for r in line],
                    label=last.system, **style)
    total.set(ylabel="Milliseconds")
    each.set(ylabel="Microseconds for each entity")
    each.legend(loc="upper left", bbox_to_anchor=(1, 1))
    for axes in (total, each):
        axes.set(xlabel="Entities")
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:,g}",
                       minor_formatter="")
        axes.xaxis.set_major_formatter(THOUSANDS)
        axes.grid()
    store(figure, path)


def draw_memory(path: Path, traces: dict[tuple[str, str], Trace], entities: int) -> None:
    cases = list(dict.fromkeys(case for _, case in traces))
    figure, all_axes = panels(f"Memory beyond the town itself, loading {entities:,} entities",
                              len(cases), 3.6, sharex=True, sharey=True)
    for (system, case), trace in traces.items():
        all_axes[cases.index(case)].plot([time for time, _ in trace], [mib for _, mib in trace],
                                         color=colour(system), label=system)
    for axes, case in zip(all_axes, cases):
        axes.set(title=case, xlabel="Milliseconds into the load", xlim=(0, None), ylim=(0, None))
        axes.xaxis.set_major_formatter(THOUSANDS)
        axes.grid()
    all_axes[0].set(ylabel="Resident MiB")
    all_axes[0].legend(loc="upper left")
    store(figure, path)
