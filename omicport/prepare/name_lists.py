"""Names as users type them on the command line."""

import csv
from collections.abc import Iterable

_READER_OPTIONS = "samples-in select id-column columns exclude keep merge-repeats scale floor"


def names_in(values: Iterable[str] | None) -> list[str]:
    """Names from an option that may be repeated or hold commas. A name with a comma in it is quoted, as in CSV.

    >>> names_in(["age, bmi", '"1,3-BPG"'])
    ['age', 'bmi', '1,3-BPG']
    """
    rows = csv.reader("\n".join(values or ()).splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def flags_for(prefix: str) -> dict[str, str]:
    """The terms in which the reader's messages should name its arguments.

    >>> flags_for("--external-")["id_column="]
    '--external-id-column'
    """
    return {name.replace("-", "_") + "=": prefix + name for name in _READER_OPTIONS.split()}
