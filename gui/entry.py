"""Numbers and dates as people type them."""

import re
from datetime import UTC, datetime

from engine import CannotRead
from engine.dataset import LARGEST_VALUE
from engine.describe import EPOCH

ONE_GROUP = r"[+-]?[1-9]\d{0,2},\d{3}"
GROUPED = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"


def typed_number(text: str) -> float:
    """The decimal mark is a point or a comma. Raises `CannotRead` for anything doubtful."""
    plain = "".join(text.replace("−", "-").split())
    if re.fullmatch(ONE_GROUP, plain):
        raise CannotRead(
            f"{plain} could mean two things: type {plain.replace(',', '')} or {plain.replace(',', '.')}."
        )
    try:
        value = float(plain.replace(",", "" if re.fullmatch(GROUPED, plain) else "."))
    except ValueError:
        raise CannotRead(f"“{text[:40]}” is not a number.") from None
    if not abs(value) < LARGEST_VALUE:
        raise CannotRead(f"“{text[:40]}” is not a number within ±1e140.")
    return value


def typed_value(text: str, is_time: bool) -> float:
    """A number or, for a column of times, an ISO date as seconds."""
    if not is_time:
        return typed_number(text)
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        raise CannotRead(f"“{text[:40]}” is not a date such as 2024-03-31 or 2024-03-31 14:30.") from None
    return (when.replace(tzinfo=when.tzinfo or UTC) - EPOCH).total_seconds()
