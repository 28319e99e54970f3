"""Self-contained pages, in which users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from unseen.messages import visible

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
p { max-width: 48rem }
div { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0 1.5rem; font-size: 15px }
th, td { text-align: left; padding: .2rem 1.5rem .2rem .5rem; border-bottom: 1px solid #ddd;
         white-space: pre }
"""


def page(title: str, style: str, body: Iterable[str]) -> str:
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            element("title", title),
            f"<style>{_STYLE}{style}</style>",
            element("h1", title),
            *body,
            "</html>\n",
        ]
    )


def table(headings: Sequence[str], rows: list[str]) -> str:
    return "\n".join(["<div><table>", row("th", headings), *rows, "</table></div>"])


def row(tag: str, cells: Sequence[str], kind: str = "") -> str:
    opening = f'<tr class="{kind}">' if kind else "<tr>"
    return opening + "".join(element(tag, text) for text in cells) + "</tr>"


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(visible(text))}</{tag}>"
