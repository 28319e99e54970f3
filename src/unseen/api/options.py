"""Which options a job can use. Any other is an error, so that none is passed over in silence."""

from enum import Enum

from unseen.api.advice.wording import Wording
from unseen.errors import UnseenError
from unseen.messages import listed_plainly
from unseen.options import Options

_READING = "sheet", "no_header", "encoding", "raw"
_PRIVACY = "private", "mask", "keep"
_ASKING = "rules", "where", "together", "free", "audit", *_PRIVACY
_LEARNING = "columns", "tolerance", "extend", "reuse", "together", "free", "mask", "keep"


class Subject(Enum):
    """What a job is on, with the options that it takes."""

    VALUES = (
        "single values",
        (
            *_READING,
            *_PRIVACY,
            "audit",
            "column",
            "tolerance",
            "extend",
            "order",
            "min_length",
            "max_length",
            "part",
        ),
    )
    ROWS = (
        "the rows of a table",
        (
            *_READING,
            *_ASKING,
            "columns",
            "tolerance",
            "extend",
            "reuse",
            "group",
            "no_group",
            "part",
        ),
    )
    DATABASE = (
        "a database",
        (
            *_ASKING,
            "link",
            "no_link",
            "skip",
            "copy",
            "keep_rows",
            "check",
            "sample",
            "rows",
            "replace",
        ),
    )

    def __init__(self, noun: str, options: tuple[str, ...]) -> None:
        self.noun, self.options = noun, options


def asks_for_rows(options: Options) -> bool:
    of_rows = {*Subject.ROWS.options} - {*Subject.VALUES.options, "no_group"}
    return bool(options.mask) or not of_rows.isdisjoint(options.given)


def check_options(
    options: Options, subject: Subject, wording: Wording, from_file: bool = False
) -> None:
    """A job `from_file` has a rules file in place of examples."""
    for name in options.given:
        if name not in subject.options:
            others = listed_plainly(
                [other.noun for other in Subject if name in other.options], "or"
            )
            raise UnseenError(
                f"{wording.flag(name)} is for {others}, and this job is on {subject.noun}; "
                "leave it out"
            )
        if from_file and subject is not Subject.DATABASE and name in _LEARNING:
            raise UnseenError(
                f"{wording.flag(name)} is for examples, and a rules file takes their place; edit "
                "the file, or learn again"
            )


def check_as_it_is(options: Options, job: str, wording: Wording) -> None:
    """For a job that goes by a rules file alone."""
    for name in (name for name in options.given if name not in (*_READING, "column", "private")):
        raise UnseenError(
            f"{job} goes by the rules file alone, and takes no {wording.flag(name)}; edit the file"
        )
