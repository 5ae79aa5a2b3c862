"""Putting notes in the order of their dates, however a spreadsheet spells those."""

import re
from datetime import datetime, timedelta

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?[\d.]*\s*([ap])?")
_SERIAL = re.compile(r"\d{5,6}(\.\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30)
_UNSETTLED = "?"


def sortable(when: str, *, untimed_last: bool = False) -> str:
    """YYYYMMDDhhmmss, or "" for no date. A date such as 03/04/2020 is left for `DateOrder`."""
    when = when.strip().lower()
    if _SERIAL.fullmatch(when):
        return (_SERIAL_ZERO + timedelta(days=float(when))).strftime("%Y%m%d%H%M%S")
    clock = "240000" if untimed_last else "000000"
    if time := _TIME.search(when):
        hour = int(time[1]) % 12 + 12 * (time[4] == "p") if time[4] else int(time[1])
        clock, when = f"{hour:02}{time[2]}{time[3] or '00'}", when[: time.start()]
    numbers = [number.zfill(2) for number in re.findall(r"[0-9]+", when)]
    month = next((f"{at:02}" for at, name in enumerate(_MONTHS, 1) if name in when), None)
    if month and len(numbers) == 2:
        day, year = sorted(numbers, key=len)
        return f"{_year(year)}{month}{day}{clock}"
    if len(numbers) not in (1, 3):
        return ""
    if len(numbers[0]) in (4, 8):
        return "".join(numbers) + clock
    if len(numbers) == 1:
        return ""
    first, second, year = numbers
    if "." in when:  # Only those who write the day first use dots.
        return f"{_year(year)}{second}{first}{clock}"
    return f"{_UNSETTLED}{_year(year)}{first}{second}{clock}"


def _year(digits: str) -> str:
    return digits if len(digits) > 2 else f"{19 if digits > '68' else 20}{digits}"


class DateOrder:
    """Whether the day or the month comes first, as any date past the 12th shows."""

    def __init__(self) -> None:
        self._has_unsettled = self._is_day_first = self._is_month_first = False

    def see(self, order: str) -> None:
        if order.startswith(_UNSETTLED):
            self._has_unsettled = True
            self._is_day_first |= order[5:7] > "12"
            self._is_month_first |= order[7:9] > "12"

    @property
    def is_ambiguous(self) -> bool:
        return self._has_unsettled and self._is_day_first == self._is_month_first

    def key(self, order: str) -> str:
        if not order.startswith(_UNSETTLED):
            return order
        if self.is_ambiguous:
            return ""
        return order[1:5] + order[7:9] + order[5:7] + order[9:] if self._is_day_first else order[1:]
