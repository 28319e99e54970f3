"""The `unseen` command, and how its failures end."""

import atexit
import gc
import os
import signal
import sys
import warnings
from functools import cache
from typing import Any

import click

from unseen import __version__, compiled
from unseen.cli.analyze import analyze
from unseen.cli.audit import audit
from unseen.cli.check import check
from unseen.cli.demo import demo
from unseen.cli.explain import explain
from unseen.cli.fill import fill
from unseen.cli.generate import generate
from unseen.cli.guard import guard
from unseen.cli.learn import learn
from unseen.cli.options import examples
from unseen.cli.play import play
from unseen.cli.stream import stream
from unseen.cli.terminal import BAD_INPUT, INTERRUPTED, NEGATIVE_ANSWER, say, without_passwords
from unseen.errors import AuditFailed, Exhausted, UnseenError, UnseenWarning

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT")


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        """On Windows, Click would expand the * and [...] of a pattern as file names."""
        return super().main(*args, **{"windows_expand_args": False, **options})

    def invoke(self, ctx: click.Context) -> Any:
        """Caught here because Click would give each of these status 1, a negative answer."""
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
        except UnseenError as error:
            say("\n".join([str(error), *getattr(error, "__notes__", [])]))
            ctx.exit(NEGATIVE_ANSWER if isinstance(error, Exhausted | AuditFailed) else BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except MemoryError:
            say("out of memory; ask for fewer values, or lower --budget")
            ctx.exit(BAD_INPUT)
        except OSError as error:
            # Python flushes once more on its way out, which must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)  # the reader has all that it wants
            say(f"input or output failed: {error.strerror}")
            ctx.exit(BAD_INPUT)


@click.group(
    cls=_Commands,
    commands=[generate, fill, audit, guard, explain, learn, analyze, stream, check, play, demo],
    epilog=examples(
        "unseen explain orders.csv",
        "unseen generate orders.csv -n 1000 -o more.csv",
        "unseen fill sample.db staging.db --scale 10",
        "unseen audit orders.csv synthetic.csv",
        "unseen generate ids.txt -f formats.csv -n 1000",
        r"echo ORD-004217 | unseen explain - -e 'ORD-\d{6}' -e '[A-Z]+-\d+'",
        "unseen demo burn-in",
        "unseen generate --help",
    ),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(
    __version__,
    prog_name="unseen",
    message=f"%(prog)s %(version)s, with kernels in {'C' if compiled.kernels else 'NumPy'}",
)
def main() -> None:
    """Make new rows and values from examples, even when earlier output is among them.

    They obey every rule that the examples show, or fit every format that the examples leave
    possible in a catalogue of your own.
    """
    # A large catalogue is many small objects that all stay in use. With the default settings the
    # garbage collector would spend as long on them as reading the catalogue takes.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.simplefilter("always", UnseenWarning)
    say_once = cache(say)  # a file may be read twice, and rules learnt twice
    warnings.showwarning = lambda message, *_, **__: say_once(f"warning: {message}")
    # By default these signals would skip the clean-up that ends child programs.
    for number in signal.Signals:
        if number.name in _ENDING_SIGNALS and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
