"""Finds the headings, the players' rows and the column of names in a sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from problems.errors import InputError
from problems.golfer.organiser.spreadsheets import Row
from problems.golfer.organiser.words import listed, quoted

MAX_COLUMNS = 512
ROWS_ABOVE_HEADINGS = 12

_PEOPLE = (
    "(player|golfer|guest|student|pupil|member|participant|attendee|person|people|delegate|"
    "employee|child|spieler|teilnehmer|gast|joueur|jugador)s?"
)
_NAME = "(names?|nom|nombre|naam|nome|namn|navn)"
_WHOLE = re.compile(f"(full|your|display)?{_NAME}|{_PEOPLE}(full)?{_NAME}?|nameof{_PEOPLE}|who")
_FIRST = re.compile(f"({_PEOPLE})?((first|given|fore|vor|voor|f){_NAME}|first|prenom)")
_LAST = re.compile(f"({_PEOPLE})?((last|family|sur|nach|achter|l){_NAME}|last|apellidos?|cognome)")
_OTHER = re.compile(
    "e?mail(address)?|phone|handicap|hcp|skill|level|rating|gender|sex|age|team|club|company|"
    "department|notes?|id|no"
)
_TITLE = re.compile(
    r"\d{2}|:|^#|\b(list|names|players|golfers|guests|students|members|participants|attendees|"
    r"roster|golf|trip|outing|tournament|league|class|night|dinner|conference|club|report)\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|average|count)\b[\W\d]*(\w+s)?", re.IGNORECASE)


class Table(NamedTuple):
    headings: list[str]
    """A column's letter where it has no heading of its own."""
    rows: list[Row]
    name_columns: list[int]

    def name(self, row: Row) -> str:
        return " ".join(filter(None, map(row.at, self.name_columns)))


def table_of(
    sheets: Iterable[list[Row]], origin: str, name_column: str | None, balance: Sequence[str]
) -> Table:
    """From the first sheet that has a heading for names, or else from the first."""
    given = [name_column, *re.split("[,+]", name_column)] if name_column else []
    known = {_plain(each) for each in (*given, *balance) if len(each.strip()) > 1}
    first: list[Row] = []
    for rows in sheets:
        if (top := _known_headings(rows, known)) is not None:
            return _table(rows[top].cells, rows[top + 1 :], origin, name_column)
        first = first or rows
    rows = _without_titles(first, origin)
    if not rows:
        raise InputError(f"{origin} holds no names")
    if _looks_like_headings(rows):
        return _table(rows[0].cells, rows[1:], origin, name_column)
    return _table([], rows, origin, name_column)


def find(column: str, headings: Sequence[str], origin: str) -> int:
    """By heading, or else by letter or number."""
    wanted = column.strip()
    for spell in (str.casefold, _plain):
        if spell(wanted) and spell(wanted) in (spelled := list(map(spell, headings))):
            return spelled.index(spell(wanted))
    for index in range(len(headings)):
        if wanted.upper() in (str(index + 1), _letter(index)):
            return index
    raise InputError(
        f"{origin} has no column {quoted(column)}; it has {listed(map(quoted, headings))}"
    )


def number(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    digits = re.fullmatch(r"([-+−]?\d{0,15}[.,]?\d{1,20}) ?%?", cell)
    return float(digits[1].replace(",", ".").replace("−", "-")) if digits else None


def _plain(heading: str) -> str:
    bare = re.sub(r"\(.*\)", "", heading).casefold()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare)))


def _letter(column: int) -> str:
    return (_letter(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def _known_headings(rows: Sequence[Row], known: set[str]) -> int | None:
    """Which row holds the headings. A title such as "Players" may stand above the real ones."""
    top = None
    for index, row in enumerate(rows[:ROWS_ABOVE_HEADINGS]):
        words = list(map(_plain, filter(None, row.cells[:MAX_COLUMNS])))
        of_names = any(p.fullmatch(word) for word in words for p in (_WHOLE, _FIRST, _LAST))
        if any(number(cell) is not None for cell in row.cells) and not _is_title(rows, index):
            of_names = of_names and len(words) > 2
        is_heading = of_names or known.intersection(words)
        if is_heading and all(_is_title(rows, above) or above == top for above in range(index)):
            top = index
    if top is not None and _is_narrow(rows, top) and _looks_like_headings(rows[top + 1 :]):
        return top + 1
    return top


def _is_narrow(rows: Sequence[Row], index: int) -> bool:
    usual = Counter(row.filled for row in rows[index:]).most_common(1)[0][0]
    return rows[index].filled < usual and rows[index].filled <= 2


def _is_title(rows: Sequence[Row], index: int) -> bool:
    """Whether a row may stand above the headings: anything but a run of rows like the rest."""
    return index < 3 or _is_narrow(rows, index) or bool(_TITLE.search(" ".join(rows[index].cells)))


def _without_titles(rows: list[Row], origin: str) -> list[Row]:
    """With no headings to go by, a title must show itself by its words or its shape."""
    titles = 0
    while titles < min(ROWS_ABOVE_HEADINGS, len(rows) - 1):
        rest = rows[titles + 1 :]
        if _reads_as_note(rows[titles], rest):
            titles += 1
        elif _is_narrow(rows, titles) and _looks_like_headings(rest):
            return rest
        else:
            break
    rows = rows[titles:]
    gaps = [
        index for index in range(1, len(rows)) if rows[index].number > rows[index - 1].number + 1
    ]
    if gaps == [1] and rows[0].filled == 1 and len(rows) > 2:
        raise InputError(
            f"{origin}, row {rows[0].number}: {quoted(max(rows[0].cells))} could be a title or a "
            'name; put the heading "Name" above the first name'
        )
    return rows


def _reads_as_note(row: Row, others: Sequence[Row]) -> bool:
    def is_wordy(each: Row) -> bool:
        return each.filled == 1 and bool(_TITLE.search(max(each.cells)))

    # "Player 10" is no note among "Player 1" and "Player 2".
    alike = sum(
        is_wordy(each) or (each.filled == 1 and max(each.cells)[-1].isdigit()) for each in others
    )
    return is_wordy(row) and 2 * alike < len(others)


def _looks_like_headings(rows: Sequence[Row]) -> bool:
    """Words above a column of numbers or addresses, or a usual heading."""
    if len(rows) < 2 or rows[0].filled < 2:
        return False
    return any(
        (_OTHER.fullmatch(_plain(cell)) and cell.casefold() != "no")
        or (_is_text(cell) and len(below) > 1 and not any(map(_is_text, below)))
        for column, cell in enumerate(rows[0].cells[:MAX_COLUMNS])
        for below in [[row.at(column) for row in rows[1:50] if row.at(column)]]
    ) and all(map(_is_text, filter(lambda cell: cell not in ("", "#"), rows[0].cells)))


def _is_text(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not re.fullmatch(r"\S+@\S+\.\w+", cell)


def _table(heads: list[str], rows: list[Row], origin: str, name_column: str | None) -> Table:
    if len(heads) == 1 and not name_column:  # Then a comma is part of a name.
        rows = [Row(row.number, [", ".join(filter(None, row.cells))]) for row in rows]
    width = min(MAX_COLUMNS, max([len(heads), *(len(row.cells) for row in rows)]))
    headings = [
        head if head and heads.index(head) == column else _letter(column)
        for column in range(width)
        for head in [Row(0, heads).at(column)]
    ]
    rows = [row for row in rows if row.cells != heads and not _is_total(row)]
    while len(rows) > 1 and _is_footnote(rows):
        rows.pop()
    if not rows:
        raise InputError(f"{origin} holds no names")
    if name_column:
        whole = name_column.casefold() in map(str.casefold, headings)
        parts = [name_column] if whole else re.split("[,+]", name_column)
        chosen = [find(part, headings, f"--name-column: {origin}") for part in parts]
    else:
        chosen = _by_heading(headings, origin) or _by_content(headings, rows, origin)
    table = Table(headings, rows, chosen)
    for row in rows:
        if not table.name(row) and any(map(_is_text, row.cells)):
            raise InputError(f"{origin}, row {row.number} has no name; add one, or remove the row")
        if heads and any(row.cells[len(heads) :]):
            raise InputError(
                f"{origin}, row {row.number} has more cells than there are headings; "
                "put quotation marks round a name that has a comma"
            )
    return table._replace(rows=list(filter(table.name, rows)))


def _is_total(row: Row) -> bool:
    texts = list(filter(_is_text, row.cells))
    return len(texts) == 1 and bool(_TOTAL.fullmatch(texts[0]))


def _is_footnote(rows: Sequence[Row]) -> bool:
    is_set_off = rows[-1].number > rows[-2].number + 1 or rows[-2].filled > 1
    return is_set_off and _reads_as_note(rows[-1], rows[:-1])


def _by_heading(headings: Sequence[str], origin: str) -> list[int]:
    whole, first, last = (
        [column for column, heading in enumerate(headings) if pattern.fullmatch(_plain(heading))]
        for pattern in (_WHOLE, _FIRST, _LAST)
    )
    if len(first) == len(last) == 1:
        return first + last
    if (
        len(whole) == 1
        and len(first + last) == 1
        and re.fullmatch(_NAME, _plain(headings[whole[0]]))
    ):
        return first + whole + last  # As in "Name, Surname" and "Vorname, Name".
    named = [column for column in whole if re.search(_NAME, _plain(headings[column]))]
    if len(candidates := named or whole or first + last) > 1:
        if len(named) == 1:
            return named
        raise InputError(_ambiguous([headings[column] for column in candidates], origin))
    if named and len(whole) > 1:
        raise InputError(_ambiguous([headings[column] for column in whole], origin))
    return candidates


def _by_content(headings: Sequence[str], rows: Sequence[Row], origin: str) -> list[int]:
    """The one column of text, or the one of full names beside columns of a few categories."""
    cells = {
        column: [row.at(column) for row in rows[:2000] if row.at(column)]
        for column in range(len(headings))
    }
    used = [column for column, each in cells.items() if each]
    texts = [c for c in used if 2 * sum(map(_is_text, cells[c])) > len(rows[:2000])]
    varied = [c for c in texts if 2 * len(set(cells[c])) > len(cells[c])]
    if len(texts or used) == 1:
        return texts or used
    if len(varied) == 1 and 2 * sum(" " in cell for cell in cells[varied[0]]) > len(rows[:2000]):
        return varied
    raise InputError(_ambiguous([headings[column] for column in texts or used], origin))


def _ambiguous(headings: Sequence[str], origin: str) -> str:
    return (
        f"{origin}: the names could be in any of the columns {listed(map(quoted, headings))}; "
        f"say which with --name-column {quoted(headings[0])}, or join first and last names "
        f"with --name-column {quoted(','.join(headings[:2]))}"
    )
