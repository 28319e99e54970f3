"""The new texts of one table's members, each by its kind."""

import json
import re
from ast import literal_eval
from collections.abc import Sequence
from functools import partial

from unseen.privacy.births import Births
from unseen.privacy.identifiers import (
    NumberInventor,
    Wanted,
    new_secret,
    scheme_of,
)
from unseen.privacy.kinds import ADDRESSES, CODE, EMAIL, NAMES, NUMBERS
from unseen.privacy.members import Member, held_members
from unseen.privacy.names import Names
from unseen.privacy.people import People
from unseen.privacy.replacements import Replacements
from unseen.privacy.texts import Texts
from unseen.privacy.tokens import numbers_in
from unseen.privacy.vocabulary import is_ordinary
from unseen.privacy.words import folded
from unseen.tables.encoders.stamps import stamp_in
from unseen.tables.table import OPAQUE

_ONE_BY_ONE = *NAMES, *ADDRESSES, "password", "mac_address", "coordinate", "blob"
_FLAG_BYTES, _MOST_BYTES = 2, 1024  # of a blob


class Rewriter:
    def __init__(self, members: Sequence[Member], people: People, shared: Replacements) -> None:
        self._members, self._people, self._shared = members, people, shared
        self._safety, self._inventor = shared.safety, shared.inventor
        self._names = Names(members, shared.safety, shared.inventor)
        self._texts = Texts(members, people, shared, self._names)

    def invent_names(self) -> None:
        self._names.invent()

    def rewrite_personal(self) -> None:
        """The members whose whole texts are personal."""
        births = [
            Births(own, self._members) for own in self._members if own.kind == "date_of_birth"
        ]
        for own in births:
            own.move(partial(self._inventor.random_for, "born"))
        for member in sorted(self._members, key=lambda member: member.kind == "email"):
            if member.kind in (*NUMBERS, "postcode", CODE):
                self._numbers(member, births)
            elif member.kind in _ONE_BY_ONE:
                for text in member.distinct:
                    member.new[text] = self._personal(member, text, member.first_rows[text])

    def rewrite_rest(self) -> None:
        """The others keep their structure, and the words that are safe."""
        values = self._shared.values
        for member in self._members:
            if not member.kind and not member.has_words:
                if self._texts.repeats_a_person(member):
                    member.new = {text: values[text] for text in member.distinct if text in values}
            elif member.kind in (None, "text", "street_address", "ipv4", "ipv6"):
                self._checked_numbers_within(member)
                new = (
                    (text, self._texts.new(member, text, row))
                    for text, row in sorted(member.first_rows.items())
                )
                member.new = {text: own for text, own in new if own != text}
                if member.kind == "street_address":
                    member.new = {
                        text: values.setdefault(text, own) for text, own in member.new.items()
                    }
        changed = [member for member in self._members if member.new]
        for member in (own for own in changed if own.kind in (None, "text")):
            if held := held_members(member, changed):
                member.new = {
                    text: self._texts.holding(held, member, text) for text in member.distinct
                }

    def _personal(self, member: Member, text: str, row: int) -> str:
        shared = self._shared
        if member.kind in NAMES:
            return shared.values.setdefault(text, self._names.new_name(text, row, member))
        if member.kind == "email" and re.search(EMAIL, text):
            return self._texts.new(member, text, row)
        if member.kind in ADDRESSES:
            shared.logins.update([text] if not is_ordinary(folded(text)) else [])
            return shared.value(text, partial(self._texts.login, text, row))
        if member.kind == "coordinate":
            is_rare = self._safety.is_rare(text, member)
            is_whole = text.count(".") > 1  # both coordinates, which no draw would take apart
            return (
                self._texts.blurred(text)
                if is_rare and (is_whole or self._texts.has_homes)
                else text
            )
        if member.kind == "blob":
            size = len(literal_eval(json.loads(text[1:])))
            if size <= _FLAG_BYTES and not self._safety.is_rare(text, member):
                return text
            letters = self._inventor.random_for(text).choices(
                "0123456789abcdef", k=min(size, _MOST_BYTES)
            )
            return f"{OPAQUE}\"b'{''.join(letters)}'\""
        return shared.value(text, lambda rng, _: new_secret(text, rng))

    def _numbers(self, member: Member, births: Sequence[Births]) -> None:
        shared, kind = self._shared, str(member.kind)
        dated: dict[str, tuple[str, set[int]]] = {}
        for own in births if kind == "ssn" else ():
            dated |= own.within(member)
        texts = [text for text in member.distinct if kind == CODE or re.search(r"\d", text)]
        if stamp := kind == CODE and stamp_in(texts):  # the row's own times tell as much
            dated = {text: (text, {*range(len(stamp.form))}) for text in texts}
        changing = [
            text
            for text in texts
            if kind in NUMBERS
            or (self._safety.is_rare(text, member) and not self._people.is_lookup)
        ]
        wanted = {
            text: Wanted(self._inventor.random_for(text), *dated.get(text, (text, set())))
            for text in changing
            if text not in shared.values
        }
        if wanted:
            checks = shared.find_checks(texts) if kind not in ("phone_number", "postcode") else ()
            shared.real.update(map(str.lower, changing))
            shared.values |= NumberInventor(kind, texts, checks).invent(wanted, shared.claim)
        member.new = {text: shared.values[text] for text in changing}
        member.new |= {
            text: self._texts.new(member, text, member.first_rows[text])
            for text in {*member.distinct} - {*texts}
        }

    def _checked_numbers_within(self, member: Member) -> None:
        """Where its texts hold numbers with a check digit, their stand-ins have one too."""

        def numbers(texts: Sequence[str]) -> list[str]:
            return sorted(own for own in numbers_in(texts) if not self._texts.keeps(own, member))

        shared = self._shared
        if "thing" not in member.meanings and scheme_of(numbers(member.sample(30))):
            every = numbers(member.distinct)
            wanted = {
                own: Wanted(self._inventor.random_for(own), own, ())
                for own in every
                if own not in shared.values
            }
            shared.real.update(every)
            inventor = NumberInventor("ssn", every, shared.find_checks(every))
            shared.values |= inventor.invent(wanted, shared.claim)
