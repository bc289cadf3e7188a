"""Lists of names, as users type them."""

import csv
from collections.abc import Iterable


def names_in(values: Iterable[str] | None) -> list[str]:
    """Names from an option that may be repeated or hold commas. A name with a comma in it is quoted, as in CSV.

    >>> names_in(["age, bmi", '"1,3-BPG"'])
    ['age', 'bmi', '1,3-BPG']
    """
    rows = csv.reader("\n".join(values or ()).splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]
