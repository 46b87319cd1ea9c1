"""Laws from a file, a column or a row for each. Masses sum to 1, which tells the two apart."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from exactrisk.exact.errors import InputError, Place
from exactrisk.exact.printing import counted, shortened
from exactrisk.exact.rationals import over_one_denominator, quotient
from exactrisk.laws.law import FiniteLaw
from exactrisk.laws.outcomes import Outcome
from exactrisk.numbers.number import number_text
from exactrisk.readers.files import collector_paused
from exactrisk.readers.laws import finite
from exactrisk.readers.sheets import Row, SheetCell, padded, read_rows, table_in

_LAW_NAME = re.compile(
    r"\$?[fhpq]_?\{?[0-9]\}?(\(\w\))?\$?|null|alt(ernative)?|(law|model|hypothesis)\s*\w{1,2}", re.I
)
_OUTCOME_TITLE = re.compile(
    r"|[xyikn#]|(outcome|value|event|category|class|label|name|index|count|state|result)s?", re.I
)


@dataclass(frozen=True)
class Reading:
    """One way to see a table as laws. `lines` are its columns, or its rows, a law in each."""

    along: str  # "column" or "row"
    lines: list[Row]  # the masses only
    names: list[str] | None
    labels: Row | None

    @cached_property
    def laws(self) -> list[FiniteLaw]:
        outcomes = None if self.labels is None else list(map(_outcome, self.labels))
        return [self._law(position, outcomes) for position in range(len(self.lines))]

    def _law(self, position: int, outcomes: list[Outcome] | None) -> FiniteLaw:
        line = self.lines[position]
        masses = [cell.number() for cell in line]
        for mass, cell in zip(masses, line, strict=True):
            if mass.numerator < 0:
                raise InputError(f"the mass {cell.text} is negative", cell.place)
        weights, total = over_one_denominator(masses)
        if (whole := quotient(sum(weights), total)) != 1:
            name = f" ({self.names[position]})" if self.names else ""
            raise InputError(
                f"the masses in this {self.along}{name} sum to {number_text(whole)}, not 1; "
                "give rounded masses as fractions, and divide counts by their total",
                line[0].place,
            )
        try:
            return finite(masses, outcomes)
        except InputError as error:
            raise error.at((self.labels or line)[0].place) from None

    @cached_property
    def is_valid(self) -> bool:
        try:
            return len(self.laws) >= 2
        except InputError:
            return False

    def misfit(self) -> float:
        """How far the lines are from being laws, which picks the reading to complain about."""
        gaps = [abs(sum(map(_lenient, line), Fraction(-1))) for line in self.lines]
        return sum(float(gap) if gap < 1 else 1.0 for gap in gaps) / len(gaps)

    def description(self) -> str:
        names = f" ({shortened(', '.join(self.names))})" if self.names else ""
        labels = f" ({shortened(', '.join(c.text for c in self.labels))})" if self.labels else ""
        laws, outcomes = counted(len(self.lines), "law"), counted(len(self.lines[0]), "outcome")
        return f"{laws}{names}, a {self.along} for each, on {outcomes}{labels}"


@collector_paused()
def read_laws(name: str | os.PathLike[str]) -> Reading:
    """The one reading of a CSV, TSV or XLSX file under which it holds two laws or more."""
    rows = padded(table_in(read_rows(name)))
    rows = _transposed([column for column in _transposed(rows) if not column[0].is_total])
    file = Place(str(name))
    readings = _readings("column", _transposed(rows)) + _readings("row", rows) if rows else []
    valid = [reading for reading in readings if reading.is_valid]
    named = [reading for reading in valid if any(map(_LAW_NAME.fullmatch, reading.names or ()))]
    first, *others = named or valid or [_likeliest(readings, file)]
    if len(first.laws) < 2:  # for the likeliest, this raises its fault
        raise InputError("this file holds one law, and a problem needs two or more", file)
    for other in others:
        if [law.masses for law in other.laws] != [law.masses for law in first.laws]:
            raise InputError(
                f"this could hold {first.description()}, or {other.description()}; "
                "name the laws F1, F2, ... and head the outcomes with the word outcome",
                file,
            )
    return _in_named_order(first)


def _in_named_order(reading: Reading) -> Reading:
    """A law headed F2 or H1 is the second, even if it stands before F1 or H0."""
    names = reading.names or []
    if not names or not all(map(_LAW_NAME.fullmatch, names)):
        return reading
    if len({re.sub("[0-9]", "", name.lower()) for name in names}) > 1:
        order = sorted(range(len(names)), key=lambda k: names[k].lower() != "null")
    else:
        order = sorted(range(len(names)), key=lambda k: names[k].lower())
    return replace(
        reading, lines=[reading.lines[k] for k in order], names=[names[k] for k in order]
    )


def _likeliest(readings: list[Reading], file: Place) -> Reading:
    if not readings:
        raise InputError("this file holds no table of masses", file)
    named = [each for each in readings if any(map(_LAW_NAME.fullmatch, each.names or ()))]
    return min(named or readings, key=Reading.misfit)


def _readings(along: str, lines: list[Row]) -> list[Reading]:
    """With a law in each line: the first line may hold labels, and the first cells names."""
    lines = _labels_first(lines)
    corner = lines[0][0]
    first_cells = [line[0] for line in lines]
    must_be_named = any(cell.text and not cell.is_numeric for cell in first_cells[1:])
    readings = []
    for is_named in (True,) if must_be_named else (False,) if corner.is_numeric else (True, False):
        heading = corner.text if is_named else None
        body = [line[is_named:] for line in lines]
        for has_labels in _label_options(heading, body[0]) if body[0] else ():
            names = [cell.text for cell in first_cells[has_labels:]] if is_named else None
            laws, labels = body[has_labels:], body[0] if has_labels else None
            if laws and not (is_named and not must_be_named and not has_labels and lines[1:]):
                readings.append(_without_totals(Reading(along, laws, names, labels)))
    return readings


def _labels_first(lines: list[Row]) -> list[Row]:
    """Put the line headed as the outcomes first, and leave out further lines of words."""
    titled = [line for line in lines if line[0].text and _OUTCOME_TITLE.fullmatch(line[0].text)]
    first = titled[0] if titled and _OUTCOME_TITLE.fullmatch(lines[0][0].text) is None else lines[0]

    def is_remarks(line: Row) -> bool:
        has_digits = any(cell.has_digit for cell in line)
        return not has_digits and any(cell.text for cell in line[1:])

    return [first, *(line for line in lines if line is not first and not is_remarks(line))]


def _label_options(heading: str | None, line: Row) -> tuple[bool, ...]:
    """Whether the first line holds the outcomes: surely, surely not, or perhaps."""
    if heading is not None and _LAW_NAME.fullmatch(heading):
        return (False,)
    if heading is not None and _OUTCOME_TITLE.fullmatch(heading):
        return (True,)
    texts = [cell.text for cell in line]
    if 2 * sum(cell.is_numeric for cell in line) <= len(line) - 1 or not line[0].is_numeric:
        return (True,)
    is_countable = all(re.fullmatch(r"[-−]?[0-9]+\+?|", text) for text in texts)
    return (True, False) if is_countable and len(set(texts)) == len(texts) else (False,)


def _without_totals(reading: Reading) -> Reading:
    """Drop a last entry without a label that is the total of each law."""
    is_total = all(
        _lenient(line[-1]) == 1 == sum(map(_lenient, line[:-1])) for line in reading.lines
    )
    if not is_total:
        return reading
    lines, labels = [line[:-1] for line in reading.lines], reading.labels and reading.labels[:-1]
    return Reading(reading.along, lines, reading.names, labels)


def _lenient(cell: SheetCell) -> Fraction:
    try:
        return cell.number(any_float=True)
    except InputError:
        return Fraction(0)


def _outcome(cell: SheetCell) -> Outcome:
    if not cell.text:
        raise InputError("this outcome has no name", cell.place)
    return cell.number() if cell.is_numeric and cell.has_digit else cell.text


def _transposed(rows: list[Row]) -> list[Row]:
    return [list(column) for column in zip(*rows, strict=True)]
