"""Parquet files."""

from typing import Any

import numpy as np

from omicport.extras import import_extra
from omicport.readers.opening import Source, reading, require_room
from omicport.readers.tables.columns import Column, from_columns
from omicport.readers.tables.table import Request, Table, names_of


def read_parquet(source: Source, request: Request) -> Table:
    parquet = import_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    with reading(source.path, "Parquet"), parquet.ParquetFile(source.path) as file:
        require_room(3 * 8 * file.metadata.num_rows * file.metadata.num_columns)
        stored = file.read()
        pandas = stored.schema.pandas_metadata or {}
        # A categorical of numbers holds codes, not measurements.
        codes = {column["field_name"] for column in pandas.get("columns", []) if column["pandas_type"] == "categorical"}
        columns = [
            (name, _plain(cells.cast("string") if name in codes else cells))
            for name, cells in zip(stored.column_names, stored.columns, strict=True)
        ]
        # pandas stores its index as the last columns or, if it is a range, in the metadata alone.
        for index in reversed(pandas.get("index_columns", [])):
            if isinstance(index, str):
                name, cells = columns.pop([name for name, _ in columns].index(index))
                columns.insert(0, ("" if name.startswith("__index_level_") else name, cells))
            elif index["name"] or index["start"]:
                columns.insert(0, (index["name"], index["start"] + index["step"] * np.arange(stored.num_rows)))
    return from_columns(names_of(name for name, _ in columns), [cells for _, cells in columns], request)


def _plain(cells: Any) -> Column:
    if hasattr(cells.type, "index_type"):  # from a dictionary, to_numpy() would give each null one of the words
        cells = cells.cast(cells.type.value_type)
    if getattr(cells.type, "scale", None) == 0:  # a database's counts, which as decimals would pass for codes
        cells = cells.cast("int64")
    return cells.to_numpy()
