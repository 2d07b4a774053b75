"""Prints, as JSON, what PyArrow sees in each of the Parquet files that are named."""

import json
import struct
import sys
from decimal import Decimal, getcontext

import pyarrow as pa
import pyarrow.parquet as pq

getcontext().prec = 80


def spell(value):
    """As `spelled` in readers.test.ts."""
    if isinstance(value, float):
        return "NaN" if value != value else struct.pack(">d", value).hex()
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Decimal):
        return str(int(value.scaleb(-value.as_tuple().exponent)))
    return value if isinstance(value, (bool, str)) else str(value)


def cell(scalar):
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(scalar.type):
        return [cell(scalar[at]) for at in range(scalar.type.num_fields)]
    if pa.types.is_nested(scalar.type):
        return [cell(item) for item in scalar.values]
    return spell(scalar.value if pa.types.is_temporal(scalar.type) else scalar.as_py())


def fields(field):
    kind = field.type
    if pa.types.is_map(kind):
        children = [kind.key_field, kind.item_field]
    else:
        children = [kind.field(at) for at in range(kind.num_fields)]
    name = str(kind).split("<")[0]
    return [[int(field.metadata[b"PARQUET:field_id"]), name]] + [each for child in children for each in fields(child)]


def statistics(chunk):
    stats = chunk.statistics
    if not stats.has_min_max:
        bounds = None
    elif stats.logical_type.type in ("STRING", "DECIMAL"):
        bounds = [spell(stats.min), spell(stats.max)]
    else:
        bounds = [spell(stats.min_raw), spell(stats.max_raw)]
    return {"valueCount": chunk.num_values, "nullCount": stats.null_count, "bounds": bounds}


def describe(path):
    file = pq.ParquetFile(path, page_checksum_verification=True)
    table = file.read()
    table.validate(full=True)
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    return {
        "fields": [each for field in file.schema_arrow for each in fields(field)],
        "physicalTypes": [f"{column.physical_type} {column.length or ''}".strip() for column in file.schema],
        "columns": [[cell(scalar) for scalar in column] for column in table.columns],
        "statistics": [[statistics(group.column(at)) for at in range(group.num_columns)] for group in groups],
    }


json.dump([describe(path) for path in sys.argv[1:]], sys.stdout)
