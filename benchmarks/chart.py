"""The rates of the speed section, as a chart."""

from matplotlib import rc_context
from matplotlib.figure import Figure

PANELS = {
    "random order": {
        "random": "unseen",
        "automata-lib": "automata-lib",
        "exrex": "exrex",
        "rstr": "rstr",
    },
    "in order": {"shortlex": "unseen", "exrex in order": "exrex"},
}
MARKS = {
    "unseen": ("o", "#0b62a4"),
    "automata-lib": ("s", "#c4321c"),
    "exrex": ("^", "#d99000"),
    "rstr": ("x", "#555555"),
}


def draw(rates, path):
    figure = Figure((8, 3.6), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (title, series) in zip(panels, PANELS.items(), strict=True):
        for key, label in series.items():
            marker, colour = MARKS[label]
            values = [one[key] for one in rates.values()]
            axes.scatter(values, list(rates), marker=marker, color=colour, label=label, zorder=2)
        axes.set(title=title, xscale="log", xlabel="values a second, on a log scale")
        axes.grid(color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    with rc_context({"svg.hashsalt": "unseen"}):
        figure.savefig(path)
