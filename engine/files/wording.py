"""The names and phrases that reading and writing a table share."""

from collections.abc import Sequence

from engine.arrays import Indices

MOST_LISTED = 8
LOG = "log₁₀"
# What a spreadsheet would run as a formula. Apostrophes count, so that adding one can always be undone.
FORMULA_START = r"^'*\s*[=+\-@]"


def listed(items: Sequence[object], total: int | None = None) -> str:
    """The first few items, and how many more there are of `total`."""
    shown = [str(item) for item in items[:MOST_LISTED]]
    more = (len(items) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def places(numbers: Sequence[int | str] | Indices, noun: str = "line", total: int | None = None) -> str:
    """Such as "line 4" or "lines 33, 127"."""
    total = len(numbers) if total is None else total
    return f"{noun}{'s' * (total != 1)} {listed(list(numbers[:MOST_LISTED]), total)}"


def quoted(text: str, longest: int = 40) -> str:
    """A user's text, cut to fit in a one-line message."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[: 4 * longest])
    line = " ".join(line.split())
    return f'"{line}"' if len(line) <= longest else f'"{line[: longest - 3]}..."'


def unique_names(names: Sequence[str]) -> list[str]:
    """Numbers each repeat of a name: x, x (2), x (3)."""
    taken, repeats, unique = set(names), dict[str, int](), []
    for name in names:
        candidate = name
        while name in repeats and candidate in taken:
            repeats[name] += 1
            candidate = f"{name} ({repeats[name]})"
        repeats.setdefault(name, 1)
        taken.add(candidate)
        unique.append(candidate)
    return unique
