"""How a file is to be read, where the user would rather say than leave it to be worked out."""

from dataclasses import dataclass

from engine.errors import CannotRead

# Each maps the label that a user picks to the option's value.
SEPARATORS = {"Tab": "\t", "Comma": ",", "Semicolon": ";", "Space": " ", "Bar": "|"}
DECIMALS = {"Point": ".", "Comma": ","}
DATE_ORDERS = {"Day first": "dmy", "Month first": "mdy", "Year first": "ymd"}
ENCODINGS = {
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Western European (Windows)": "cp1252",
    "Western European (Mac)": "mac-roman",
    "Western European (DOS)": "cp850",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Japanese": "cp932",
    "Simplified Chinese": "gb18030",
    "Traditional Chinese": "cp950",
    "Korean": "cp949",
}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves an option to be worked out from the file."""

    separator: str | None = None
    """One character. A space stands for any run of spaces and tabs."""
    decimal: str | None = None
    header: int | None = None
    """The line that names the columns, from 1, or 0 if none does."""
    encoding: str | None = None
    """Any of Python's names for one."""
    sheet: str | int | None = None
    """A workbook's sheet, by name or by position from 1."""
    date_order: str | None = None

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0'):
            raise CannotRead(f"The separator must be a tab, a space or one punctuation mark, not {mark!r}.")
        if self.decimal not in (None, *DECIMALS.values()):
            raise CannotRead(f"The decimal mark must be a point or a comma, not {self.decimal!r}.")
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise CannotRead(f"The header must be a line number, or 0 for none, not {self.header!r}.")
        if self.date_order not in (None, *DATE_ORDERS.values()):
            raise CannotRead(f"The date order must be dmy, mdy or ymd, not {self.date_order!r}.")
