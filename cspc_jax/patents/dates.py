"""Dates as offices write them and as spreadsheets save them."""

import datetime
import re
from collections.abc import Iterable
from typing import NamedTuple

import dateutil.parser

YEAR = r"(?:18|19|20)\d\d"
DATE_IN_TEXT = re.compile(
    rf"(?<!\d)(?:{YEAR} ?[-./年년] ?\d\d? ?[-./月월] ?\d\d?(?: ?[日일])?|\d\d?[-./]\d\d?[-./]{YEAR}"
    rf"|\b\d\d? [A-Z][a-z]{{2,8}} {YEAR}|\b[A-Z][a-z]{{2,8}}\.? ?\d\d?, ?{YEAR})(?!\d)"
)
_MONTH = r"[^\W\d]{3,10}\.?"
DATE_IN_CELL = (  # With the forms that, in a text, might be a patent's or a section's number.
    rf"(?:{DATE_IN_TEXT.pattern}|{YEAR}(?:0[1-9]|1[0-2])[0-3]\d|\d\d?[-./]\d\d?[-./]\d\d"
    rf"|\d\d?\.?[- ](?:de )?{_MONTH}[- ](?:de )?(?:{YEAR}|\d\d)|{_MONTH} \d\d?,? {YEAR}"
    r"|[令平昭]\w\d\d?年\d\d?月\d\d?日)(?!\d)"
)

_FULL_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)|^{YEAR}(?=\d{{4}}$)")
_YEAR_FIRST = re.compile(rf"({YEAR})(?:\D{{0,2}}(\d\d?)(?:\D{{0,2}}(\d\d?))?)?\D?(?!\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)([./-])(\d\d?)\2({YEAR}|(?<!-)\d\d)\b")  # Not 23-01-05.
_NAMED_MONTH = re.compile(
    r"(?:(?P<before>\d\d?)[- ])?(?P<month>[^\W\d]{3,9})\.?[- ](?:(?P<after>\d\d?),? )?"
    r"(?P<year>\d{4}|\d\d)\b"
)
_YEAR_AND_NAME = re.compile(rf"^({YEAR})[- ]([^\W\d]{{3,9}})[- ](\d\d?)\b")
# One of several in a cell, perhaps beside its publication's number.
_LISTED = re.compile(rf"(?<![\w/.-]){DATE_IN_CELL}")
_MONTHS = dateutil.parser.parserinfo()
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_FIRST_SERIAL_DAY = datetime.date(1899, 12, 30)


class Days(NamedTuple):
    """What a date may mean. The two differ for one such as 01/02/2023."""

    day_first: datetime.date | None = None
    month_first: datetime.date | None = None

    def in_order(self, is_day_first: bool | None) -> datetime.date | None:
        """None where it is in doubt."""
        if not (self.day_first and self.month_first) or self.day_first == self.month_first:
            return self.day_first or self.month_first
        return {True: self.day_first, False: self.month_first, None: None}[is_day_first]


def days_of(date: str) -> Days:
    """Of several dates, the first. A month or a year stands for its first day."""
    day = None
    date = _YEAR_AND_NAME.sub(r"\3 \2 \1", date)
    if serial := _SERIAL.fullmatch(date):
        day = _FIRST_SERIAL_DAY + datetime.timedelta(int(serial[1]))
        day = day if day.year <= datetime.date.today().year else None
    elif found := _YEAR_FIRST.match(date):
        day = _day(*(int(part or 1) for part in found.groups()))
    elif found := _YEAR_LAST.match(date):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        day = _day(year, second, first)
        if found[2] != ".":
            return Days(day, _day(year, first, second))
    elif found := _NAMED_MONTH.match(date):
        month = _MONTHS.month(found["month"]) or 0
        day = _day(int(found["year"]), month, int(found["before"] or found["after"] or 1))
    return Days(day, day)


def earliest_of(cell: str) -> str:
    """Of a family's dates, as it is written. The whole cell where that is in doubt."""
    dates = {date: days for date in _LISTED.findall(cell) if any(days := days_of(date))}
    if len(dates) == 1 and is_one_date(cell):
        return cell
    order = is_day_first(dates.values())
    earliest = {
        min(dates, key=lambda date: dates[date].in_order(each) or datetime.date.max, default=cell)
        for each in ((True, False) if order is None else (order,))
    }
    return earliest.pop() if len(earliest) == 1 else cell


def is_one_date(text: str) -> bool:
    return any(days_of(text)) and len(_LISTED.findall(text)) < 2


def is_day_first(dates: Iterable[Days]) -> bool | None:
    """A file's order, from its dates that can be read in one way only, if those agree."""
    orders = {
        bool(days.day_first) for days in dates if bool(days.day_first) != bool(days.month_first)
    }
    return orders.pop() if len(orders) == 1 else None


def year_of(date: str) -> int | None:
    """Also where the day can't be read, as with a month's name in another language."""
    day = next(filter(None, days_of(date)), None)
    if not day and (found := _NAMED_MONTH.match(date) or _YEAR_LAST.match(date)):
        day = _day(int(found[4]), 1, 1)
    if day:
        return day.year
    return int(found[0]) if (found := _FULL_YEAR.search(date)) else None


def _day(year: int, month: int, day: int) -> datetime.date | None:
    this_year = datetime.date.today().year
    try:
        return datetime.date(
            year if year > 99 else this_year - (this_year - year) % 100, month, day
        )
    except ValueError:
        return None
