"""Keeps users' text as text when a spreadsheet program opens it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeVar

T = TypeVar("T")

_STARTS_OF_FORMULAS = ("=", "+", "-", "@")


def csv_cell(value: T) -> T | str:
    """Text that would be run as a formula gets an apostrophe in front. Numbers pass unchanged."""
    if isinstance(value, str) and value.lstrip().startswith(_STARTS_OF_FORMULAS):
        return f"'{value}"
    return value


@contextmanager
def workbook(file: IO[bytes], **options: Any) -> Iterator[Any]:
    """An XlsxWriter workbook in which `write` never makes a formula or a link of a string."""
    import xlsxwriter

    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, as_text | options) as book:
        yield book
