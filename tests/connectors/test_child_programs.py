"""Child programs, well and badly behaved."""

import signal
import subprocess
import sys
import time

import pytest
from support import COMMAND, XY, needs_posix, program, run

from unseen import GeneratorFailed, Program, UnseenError

pytestmark = needs_posix
BURN_IN = ["stream", "--strategy", "burn-in", "--threshold"]


def assert_all_gone(record):
    def running():
        listing = ["ps", "-o", "stat=", "-p", ",".join(record.read_text().split())]
        states = subprocess.run(listing, capture_output=True, text=True).stdout.split()
        return [state for state in states if not state.startswith("Z")]

    assert record.read_text()
    for _ in range(100):  # a signal takes a moment to arrive
        if running():
            time.sleep(0.05)
        else:
            break
    assert running() == []


def test_burn_in_keeps_a_programs_guesses_back():
    guesser = program("flawed", "guesses-early")
    result = run(*BURN_IN, 4, "--exec", guesser, stdin="a\nb\nb\nc\ny5\ny0\n")
    assert (result.status, result.lines) == (0, ["a", "a", "a", "a", "y0", "y1"])


def test_the_program_sees_the_whole_history_as_it_is(tmp_path):
    log, lines = tmp_path / "a log; $HOME", "é \n\né \n" + "b" * 300_000 + "\n"
    result = run(*BURN_IN, 3, "--exec", f"tee '{log}'", stdin=lines)
    assert log.read_text("utf-8") == lines
    assert result.lines == ["é ", "é ", "é ", "b" * 300_000]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("dies", "exited with status 1"),
        ("crashes", "was killed by signal 9"),
        ("closes", "closed its input or output"),
        ("hangs", "gave no line in 2 s"),
        ("floods", "wrote more than one line"),
        ("endless-line", "wrote a line of more than 1,048,576 bytes"),
        ("binary", r"wrote b'\xff\n', which is not UTF-8"),
    ],
)
@pytest.mark.parametrize("command", [[*BURN_IN, 1], ["check", *XY]], ids=["stream", "check"])
def test_a_broken_program_is_named_with_its_round_and_stopped(command, fault, message, tmp_path):
    child = program("unruly", fault, tmp_path / "ids")
    result = run(*command, "--exec", child, "--timeout", 2, stdin="a\nb\nc\nd\n")
    assert result.status == 2
    assert f"unseen: round 3: the program {message}" in result.err
    assert result.lines == (["a", "b"] if "stream" in command else [])
    assert_all_gone(tmp_path / "ids")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("random", "round 3: the generator answered differently on a rerun"),
        ("chatters", "round 3: the program gave no line"),
        ("dies", "  it broke \\x1b[2J here\nThe examples up to round 3 were: 'a', 'b', 'c'\n"),
    ],
)
def test_what_check_says_of_a_broken_program(fault, message, tmp_path):
    result = run("check", *XY, "--exec", program("unruly", fault, tmp_path / "ids"), "--timeout", 2)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert len(result.err) < 1000
    assert_all_gone(tmp_path / "ids")


def test_a_program_that_outstays_its_input_is_stopped(tmp_path):
    result = run(*BURN_IN, 1, "--exec", program("unruly", "lingers", tmp_path / "ids"), stdin="a\n")
    assert (result.status, result.out) == (0, "a\n")
    assert_all_gone(tmp_path / "ids")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_stops_the_program_too(name, tmp_path):
    number = getattr(signal, name)
    with subprocess.Popen(
        [*COMMAND, *BURN_IN, "1", "--exec", program("unruly", "hangs", tmp_path / "ids")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"a\nb\nc\n")
        assert [process.stdout.readline() for _ in "ab"] == [b"a\n", b"b\n"]
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert_all_gone(tmp_path / "ids")


def test_a_forgotten_program_is_stopped(tmp_path):
    assert Program(program("unruly", "lingers", tmp_path / "ids")).step("a") == "a"
    assert_all_gone(tmp_path / "ids")


def test_a_surplus_line_that_comes_late_is_noticed(tmp_path):
    go, done = tmp_path / "go", tmp_path / "done"
    script = f"read x; echo $x; until [ -e {go} ]; do :; done; echo more; touch {done}; cat"
    child = Program(["sh", "-c", script])
    assert child.step("a") == "a"
    go.touch()
    while not done.exists():
        time.sleep(0.01)
    with pytest.raises(GeneratorFailed, match=r"round 1: .* such as 'more'"):
        child.close()


def test_a_program_that_does_not_read_cannot_block_us():
    with Program(["sleep", "600"], timeout=0.2) as child, pytest.raises(GeneratorFailed):
        child.step("x" * 10**6)


def test_windows_line_ends_and_a_byte_order_mark_are_no_part_of_an_output():
    script = r"import os; input(); os.write(1, b'\xef\xbb\xbfb\r\n')"
    with Program([sys.executable, "-c", script]) as child:
        assert child.step("a") == "b"


def test_an_example_is_one_line():
    with Program("cat") as child, pytest.raises(UnseenError, match="one line"):
        child.step("a\nb")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*BURN_IN, 2, "--exec", "no-such-program | cat"], "cannot run 'no-such-program'"),
        ([*BURN_IN, 2, "--exec", "cat 'open"], "No closing quotation"),
        ([*BURN_IN, 2, "--exec", ""], "the command is empty"),
        ([*BURN_IN, 2, "--exec", "cat", *XY], "takes no class"),
        (["stream", "--exec", "cat"], "needs --strategy burn-in and --threshold"),
    ],
)
def test_bad_usage(options, message):
    result = run(*options, stdin="a\n")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("status", [0, 3])
def test_a_child_that_leaves_its_own_child_holding_the_pipe_has_exited(status):
    with (
        Program(["sh", "-c", f"read line; sleep 60 & exit {status}"], timeout=2) as child,
        pytest.raises(GeneratorFailed, match=f"exited with status {status}"),
    ):
        child.step("a")
