"""The year and the day of a date, as offices write it and as spreadsheets save it."""

import contextlib
import datetime
import re

_FULL_YEAR = re.compile(r"^(?:18|19|20)\d\d(?=\d{4}$|\D|$)|(?<!\d)(?:18|19|20)\d\d(?!\d)")
# 1/5/23, 05.01.23, 05-Jan-23, Jan 5, 23. In 23-01-05 the year could be at either end.
_SHORT_YEAR = re.compile(
    r"(?:\d\d?[./]\d\d?[./]|(?:\d\d?[- ])?[^\W\d]{3,9}[- ](?:\d\d?, )?)(\d\d)\b"
)
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_FIRST_SERIAL_DAY = datetime.date(1899, 12, 30)
_DAY_FORMATS = (
    "%Y-%m-%d|%Y%m%d|%Y/%m/%d|%Y.%m.%d|%d.%m.%Y|%d %b %Y|%d %B %Y|%b %d, %Y|%B %d, %Y|%Y-%m|%Y"
)
_TIME_OR_NEXT_DATE = re.compile(r"(?<=\d\d)[T ](?:\d\d?:\d\d|\d{4}-).*")


def day_of(date: str) -> datetime.date | None:
    """None for 01/02/2023, whose day could be either number."""
    if serial := _SERIAL.fullmatch(date):
        return _FIRST_SERIAL_DAY + datetime.timedelta(int(serial[1]))
    for form in _DAY_FORMATS.split("|") if date else ():
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(_TIME_OR_NEXT_DATE.sub("", date), form).date()
    return None


def year_of(date: str) -> int | None:
    this_year = datetime.date.today().year
    if serial := _SERIAL.fullmatch(date):
        year = (_FIRST_SERIAL_DAY + datetime.timedelta(int(serial[1]))).year
        return year if year <= this_year else None
    if full := _FULL_YEAR.search(date):
        return int(full[0])
    if short := _SHORT_YEAR.match(date):
        return this_year - (this_year - int(short[1])) % 100
    return None
