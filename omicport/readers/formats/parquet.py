"""Parquet files."""

from omicport.extras import import_extra
from omicport.readers.opening import Source, parsing, require_room
from omicport.readers.table import Table, from_frame


def read_parquet(source: Source) -> dict[str, Table]:
    parquet = import_extra("pyarrow.parquet", "parquet", "Reading Parquet")
    with parsing(source.path, "Parquet"), parquet.ParquetFile(source.stream) as file:
        require_room(3 * 8 * file.metadata.num_rows * file.metadata.num_columns)
        return {"": from_frame(file.read().to_pandas())}
