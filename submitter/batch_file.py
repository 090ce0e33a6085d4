"""Reads a CSV or TOML file of requests. A bad row becomes an error, and the others still count."""

import csv
import difflib
import io
import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

from problems import registry
from problems.errors import InputError
from problems.files import Source, read_file
from problems.options import Option, Shape
from submitter.request import Request

Row: TypeAlias = tuple[str, Mapping[str, Any] | InputError]
"""Where it stands, and its values by key."""

log = logging.getLogger("solvefarm.submitter")

_HEADER = re.compile(r"(?im)^(.*[,;\t])?[ \"]*problem[ \"]*([,;\t].*)?$")
_TERMS = {field.name for field in fields(Request)} - {"problem", "inputs", "origin"}
_REMARKS = {"note", "notes", "comment", "comments", "remarks"}
_SPELLINGS = {"budget": "time_limit", "file": "files", "path": "files", "jobs": "job"}
_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_requests(path: Path, defaults: Mapping[str, Any]) -> Iterator[Request | InputError]:
    """`defaults` are job options for the rows that leave them out."""
    reader = {".csv": _csv_rows, ".tsv": _csv_rows, ".toml": _toml_rows}.get(path.suffix.lower())
    if not reader:
        raise InputError(f"{path}: a batch file must end in .csv, .tsv or .toml")
    folder = os.path.dirname(path)  # noqa: PTH120 - a Path for each row would cost a tenth more
    for origin, values in reader(read_file(str(path))):
        try:
            if isinstance(values, InputError):
                raise values
            yield _request({**defaults, **values}, folder, origin)
        except InputError as error:
            yield InputError(f"{origin}: {error}")


def _csv_rows(source: Source) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    header = _HEADER.search(source.text[:20_000].replace("\r", "\n"))
    if not header:
        raise InputError(f"{source.label}: no header row has a column called problem")
    delimiter = max(",;\t", key=header[0].count)
    keys: list[str] = []
    number = 0
    try:
        rows = csv.reader(io.StringIO(source.text, None), delimiter=delimiter)
        for number, row in enumerate(rows, 1):
            cells = [cell.strip() for cell in row]
            if keys and any(cells):
                yield f"{source.label}, row {number}", _by_key(keys, cells, delimiter)
            elif not keys and "problem" in map(_key, cells):
                keys = _known_columns(source, [_key(cell) for cell in cells])
    except csv.Error as error:
        raise InputError(f"{source.label}, row {number + 1}: {error}") from None


def _known_columns(source: Source, keys: list[str]) -> list[str]:
    """A column of the user's own becomes a remark, unless it looks like a slip of the pen."""
    inputs = {option.name for name in registry.names() for option in registry.named(name).options}
    known = {"", "problem", *_TERMS, *_REMARKS, *inputs}
    for key in filter(None, keys):
        if keys.count(key) > 1:
            raise InputError(f"{source.label}: the header has the column {key[:60]} twice")
        if key not in known:
            for meant in difflib.get_close_matches(key, known - {*keys}, n=1, cutoff=0.75):
                raise InputError(f"{source.label}: unknown column {key!r}; did you mean {meant}?")
            log.warning("%s: the column %r is no option, and is ignored", source.label, key[:60])
    return [key if key in known else "notes" for key in keys]


def _by_key(keys: list[str], cells: list[str], delimiter: str) -> Mapping[str, Any] | InputError:
    values = {}
    for column, cell in enumerate(cells):
        key = keys[column] if column < len(keys) else ""
        if not cell or key in _REMARKS:
            continue
        if not key:
            return InputError(f"{cell[:40]!r} stands in column {column + 1}, which has no heading")
        if delimiter == ";" and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            return InputError(f"{key} {cell} could be thousands or a fraction; write it plainly")
        values[key] = _plain_number(cell)
    return values


def _plain_number(cell: str) -> str:
    """Spreadsheets write 5 as 5.0 or 5,00, and 1.5 as 1,5."""
    if number := re.fullmatch(r"(-?\d+)[.,](\d\d?)", cell):
        return f"{number[1]}.{number[2]}" if int(number[2]) else number[1]
    return cell


def _toml_rows(source: Source) -> Iterator[Row]:
    """Keys above the first [[job]] apply to every job."""
    try:
        shared = {_key(key): value for key, value in tomllib.loads(source.text).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source.label} is not valid TOML: {error}") from None
    jobs = shared.pop("job", None)
    if not isinstance(jobs, list) or not all(isinstance(job, dict) for job in jobs):
        raise InputError(f"{source.label}: begin each job with a line that says [[job]]")
    for number, job in enumerate(jobs, 1):
        yield f"{source.label}, job {number}", shared | {_key(k): v for k, v in job.items()}


def _key(heading: str) -> str:
    key = re.sub(r"[\s_-]+", "_", heading.strip().lower()).strip("_")
    return _SPELLINGS.get(key, key)


def _request(values: dict[str, Any], folder: str, origin: str) -> Request:
    if "problem" not in values:
        raise InputError("it names no problem")
    name = str(values.pop("problem")).strip()
    problem = registry.named(name if registry.knows(name) else name.lower())
    terms = {key: values.pop(key) for key in _TERMS & values.keys()}
    terms["fresh"] = _yes_or_no("fresh", terms.get("fresh", False))
    options = {option.name: option for option in problem.options}
    inputs = {
        key: _shaped(options[key], value, folder) if key in options else value
        for key, value in values.items()
        if key not in _REMARKS
    }
    return Request(problem.name, inputs, **terms, origin=origin)


def _shaped(option: Option, value: Any, folder: str) -> Any:
    """A cell as its option takes it. Paths start from the batch file's folder."""
    items = value if isinstance(value, list) else [value]
    match option.shape:
        case Shape.FLAG:
            return _yes_or_no(option.name, value)
        case Shape.FILE:
            return os.path.join(folder, str(value))  # noqa: PTH118
        case Shape.FILES:
            return [os.path.join(folder, str(item)) for item in items]  # noqa: PTH118
        case Shape.TEXTS:
            return items
    return value


def _yes_or_no(label: str, value: object) -> bool:
    if (answer := _YES_OR_NO.get(str(value).lower())) is None:
        raise InputError(f"{label} must be yes or no, not {str(value)[:40]!r}")
    return answer
