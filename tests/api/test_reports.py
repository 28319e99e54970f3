"""`play`, `demo`, and the pages that they write."""

import json
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from support import XY, XY_PATTERNS, needs_posix, program, run

from unseen import FromHistory, Scripted, Transcript, UnseenError, play, write_report
from unseen.api.reports import chart

Y = ["--target", XY_PATTERNS["y"]]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.append((self.tags[-1] if self.tags else "", text))


def games(*arguments):
    result = run(*arguments, "--json")
    assert result.status == 0, result.err
    return {game.generator: game for game in map(Transcript.from_json, json.loads(result.out))}


def test_the_burn_in_demo():
    played = map(Transcript.from_json, json.loads(run("demo", "burn-in", "--json").out))
    assert {game.generator: game.outputs[:5] for game in played if game.adversary == "Echo"} == {
        "closure": [2, 3, 10, 11, 12],
        "naive-filter": [2, 3, 10, 11, 12],
        "burn-in": [1, 1, 1, 1, 1],
        "safe": [2, 3, 1, 1, 1],
    }


def test_play_against_each_adversary():
    def erring(*options):
        return [name for name, game in games("play", *XY, *options).items() if game.mistakes]

    assert erring(*Y) == ["closure", "naive-filter"]
    assert erring(*Y, "--adversary", "honest") == []
    assert erring(*Y, "--adversary", "mix", "--generator", "safe", "--seed", 3) == []
    assert erring("--adversary", "witness") == ["closure", "naive-filter", "burn-in", "safe"]


@needs_posix
def test_play_takes_programs():
    guesser = program("flawed", "guesses-early")
    played = games("play", *XY, *Y, "--generator", "safe", "--exec", guesser, "--rounds", 5)
    assert {name: game.mistakes for name, game in played.items()} == {"safe": [], guesser: [4, 5]}


def test_play_says_when_nothing_was_owed():
    result = run("play", "-e", r"\d{30}", "--target", r"\d{30}", "--rounds", 2)
    assert "no game reached the threshold of about 1.00e30" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--target must name"),
        (["--target", r"[abc]|z\d+"], "close to it"),
        ([*Y, "--replay-rate", 0.1], "needs --adversary mix"),
        ([*Y, "--report", "no/such/folder.html"], "cannot write no/such/folder.html"),
    ],
)
def test_bad_usage(options, message):
    result = run("play", *XY, *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_report_is_one_file_with_the_chart_above_the_transcripts(tmp_path):
    assert run("demo", "burn-in", "--report", tmp_path / "demo.html").status == 0
    page = Page(tmp_path / "demo.html")
    assert page.tags.index("svg") < page.tags.index("table")
    assert page.tags.count("tr") == (1 + 8) + 4 * (1 + 8) + 4 * (1 + 14)
    assert all(link.startswith("#") for link in page.links)
    assert {("text", "naive-filter"), ("text", "threshold")} <= set(page.texts)


def test_the_chart_draws_the_games_own_figures(monkeypatch):
    from matplotlib.figure import Figure

    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    game = play(FromHistory(sum), Scripted({1, 2, 7}, [2, 2, 1, 2, 1]), threshold=2)
    chart.chart([game], "svg")
    lines = {it.get_label(): list(it.get_ydata()) for axes in figures[0].axes for it in axes.lines}
    assert game.outputs == [2, 4, 5, 7, 8]
    assert lines["distinct examples"] == [1, 1, 2, 2, 2]
    assert lines["threshold"] == [2, 2]
    assert lines["invalid outputs"] == [0, 1, 2, 2, 3]
    assert lines["mistakes, from the threshold on"] == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    "text", ["<script>x</script>", r"$\bad{$ &amp; [b]", "</svg><img>", "漢字"]
)
def test_names_and_values_stay_text(text, tmp_path):
    game = play(FromHistory(max), Scripted({text}, [text], name=text), name=text)
    write_report([game] * 5, tmp_path / "page.html", title=text, story=text)
    page = Page(tmp_path / "page.html")
    assert {(tag, text) for tag in ("title", "h1", "p", "text", "td")} <= set(page.texts)
    assert not {"script", "img"} & set(page.tags)
    assert text in str(game)


def test_control_characters_never_reach_a_terminal_or_a_page(tmp_path):
    text = "\x1b[2J\u202e\n\ud800"
    game = play(FromHistory(max), Scripted({text}, [text], name=text), name=text)
    write_report([game], tmp_path / "page.html")
    for shown in str(game), (tmp_path / "page.html").read_text("utf-8"):
        assert r"\x1b[2J\u202e\n\ud800" in shown
        assert "\x1b" not in shown


@pytest.mark.parametrize(("name", "start"), [("c.svg", b"<?xml"), ("c.PNG", b"\x89PNG")])
def test_an_image_gets_the_chart_alone(name, start, tmp_path):
    write_report([play(FromHistory(max), Scripted({1}, [1]))], tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_matplotlib_is_optional(monkeypatch, tmp_path):
    loaded = "import sys, unseen.cli.main; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", loaded]).returncode == 0
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(UnseenError, match="pip install"):
        write_report([play(FromHistory(max), Scripted({1}, [1]))], tmp_path / "page.html")
