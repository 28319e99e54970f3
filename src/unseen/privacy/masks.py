"""Columns that a user has asked to have replaced by a method of Faker, or left blank."""

from collections.abc import Callable
from random import Random

from unseen.errors import UnseenError
from unseen.messages import quoted
from unseen.privacy.births import dates_in
from unseen.privacy.kinds import ADDRESSES, NAMES, NUMBERS
from unseen.privacy.members import Member
from unseen.privacy.words import WORD


def suits(kind: str, member: Member) -> bool:
    """Whether the real values have a shape that this kind can keep."""
    texts = member.sample(20)
    if kind == "email":
        return all("@" in text for text in texts)
    if kind in (*NUMBERS, "postcode", "coordinate", "ipv4", "ipv6"):
        return all(any(map(str.isdigit, text)) for text in texts) and kind[:2] != "ip"
    if kind == "date_of_birth":
        return bool(dates_in(texts))
    return kind == "password" or (kind in NAMES + ADDRESSES and all(map(WORD.search, texts)))


def faker_method(kind: str, member: Member, name: str) -> Callable[[Random, int], str]:
    """`name` is what the user calls the column."""
    from faker import Faker  # it takes a while to load

    faker = Faker(use_weighting=False)
    if not any(hasattr(provider, kind) for provider in faker.get_providers()):
        raise UnseenError(f"{quoted(kind)} is no method of Faker; try name, email, text or blank")

    def invent(rng: Random, turn: int) -> str:
        faker.seed_instance(rng.getrandbits(64))
        return str(getattr(faker, "sentence" if kind == "text" else kind)()).replace("\n", ", ")

    try:
        example = invent(Random(0), 0)
    except (TypeError, AttributeError):
        raise UnseenError(f"Faker's {quoted(kind)} makes no value by itself") from None
    texts = member.sample(20)
    is_date = len(dates_in(texts)) == len(texts)
    is_unlike = not dates_in([example, invent(Random(1), 0)]) if is_date else WORD.search(example)
    if is_unlike and (is_date or not any(map(WORD.search, texts))):
        raise UnseenError(
            f"{quoted(name)} holds numbers or dates, and the kind {quoted(kind)} gives other text; "
            "mask it as another, or as blank"
        )
    return invent
