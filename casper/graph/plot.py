"""Draws a contract's money over time, and who gained and lost by order of joining."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from casper.errors import InputError
from casper.graph.accounts import WEI_PER_ETHER, AccountGraph
from casper.graph.money import Participant, participants

# Told apart with any colour vision.
_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#bbbbbb"
_PLAIN_NUMBER = "{x:,.10g}"


def plot_history(graph: AccountGraph, address: str, notes: Sequence[str] = ()) -> Figure:
    """A figure of two panels, with `notes` printed under them."""
    accounts = participants(graph, address)
    if not accounts:
        raise InputError(f"{address} moved no money in these transactions, so there is nothing to plot")
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    figure.suptitle(address.lower(), family="monospace")
    over_time, by_account = figure.subplots(2)
    _draw_money(over_time, graph, address)
    _draw_outcomes(by_account, accounts)
    for axes in (over_time, by_account):
        axes.spines[["top", "right"]].set_visible(False)
        axes.yaxis.set_major_formatter(StrMethodFormatter(_PLAIN_NUMBER))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if notes:
        lines = [textwrap.fill(f"Warning: {note}.", 120) for note in notes]
        figure.supxlabel("\n".join(lines), size="medium", color=_ORANGE, parse_math=False)
    return figure


def _draw_money(axes: Axes, graph: AccountGraph, address: str) -> None:
    sides = graph.transfers_of(graph.nodes([address])[0])
    clocks = [side.timestamp if graph.has_timestamps else side.block for side in sides]
    moments = np.unique(np.concatenate(clocks))
    received, sent = (
        np.append(0, np.bincount(np.searchsorted(moments, clock), side.ether, len(moments)).cumsum())
        for side, clock in zip(sides, clocks, strict=True)
    )
    x = np.append(moments[0], moments).astype(np.int64)
    if graph.has_timestamps:
        x = x.astype("datetime64[s]")
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(StrMethodFormatter(_PLAIN_NUMBER))
    if len(moments) == 1:
        axes.set_xlim(x[0] - 5, x[0] + 5)
    axes.step(x, received, where="post", color=_BLUE, label=f"In: {_ether(received[-1])}")
    axes.step(x, sent, where="post", color=_ORANGE, label=f"Out: {_ether(sent[-1])}")
    axes.fill_between(x, sent, received, step="post", color=_GREY, alpha=0.4, lw=0, label="Held")
    axes.set_ylim(bottom=0)
    axes.set(xlabel="Time (UTC)" if graph.has_timestamps else "Block", ylabel="Ether so far")
    axes.set_title("Money in and out", loc="left")


def _draw_outcomes(axes: Axes, accounts: list[Participant]) -> None:
    gains = np.array([account.gain_wei / WEI_PER_ETHER for account in accounts])
    joined = np.arange(1, len(gains) + 1)
    width = np.clip(400 / len(gains), 0.6, 12)
    for verb, chosen, colour in (("gained", gains > 0, _BLUE), ("lost", gains < 0, _ORANGE)):
        label = f"{chosen.sum():,} {verb} {_ether(abs(gains[chosen].sum()))}"
        axes.vlines(joined[chosen], 0, gains[chosen], colour, linewidth=width)
        axes.plot([], [], "s", color=colour, label=label)
    if even := joined[gains == 0].tolist():
        axes.plot(even, [0] * len(even), "o", color=_GREY, markersize=3, label=f"{len(even):,} broke even")
    axes.axhline(0, color="black", linewidth=0.6)
    # One jackpot would flatten everyone else, so the scale is linear only around the usual outcome.
    sizes = np.abs(gains[gains != 0])
    if len(sizes) and sizes.max() > 50 * np.median(sizes):
        floor = max(np.median(sizes) / 10, sizes.max() / 1e5)
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(floor)))
    scale = ", logarithmic" if axes.get_yscale() == "symlog" else ""
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlim=(0.5 - len(gains) / 100, 0.5 + len(gains) * 1.01), xlabel="Accounts, in order of joining")
    axes.set_ylabel(f"Ether received less paid{scale}")
    axes.set_title("Who gained and who lost", loc="left")


def _ether(amount: float) -> str:
    return f"{amount:,.0f} ether" if amount >= 100 else f"{amount:.3g} ether"
