"""Regression Lab's fits and files, with no need for a display. See docs/python.md."""

from engine.analysis.paths import path
from engine.analysis.tuning import tune
from engine.dataset import Dataset
from engine.errors import CannotFit, CannotRead, CannotWrite
from engine.files.document import open_document
from engine.files.reading import read_table, read_text
from engine.files.table import Table
from engine.methods import METHODS, fit
from engine.result import Fit

__all__ = [
    "METHODS",
    "CannotFit",
    "CannotRead",
    "CannotWrite",
    "Dataset",
    "Fit",
    "Table",
    "fit",
    "open_document",
    "path",
    "read_table",
    "read_text",
    "tune",
]
