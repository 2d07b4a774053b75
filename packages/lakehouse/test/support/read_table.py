"""Reads tables with libraries that we did not write. Each line in is a request, and each line out its answer."""

import base64
import json
import math
import os
import sys
import traceback

import pyarrow as pa


def literal(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else json.dumps(value)


def condition(request):
    return " AND ".join(f"{column} {op} {literal(value)}" for column, op, value in request.get("filter", []))


def rust_storage_options(request):
    s3 = request.get("s3")
    if not s3:
        return {}
    return {
        "aws_endpoint_url": s3["endpoint"],
        "aws_access_key_id": s3["accessKeyId"],
        "aws_secret_access_key": s3["secretAccessKey"],
        "aws_region": s3.get("region", "us-east-1"),
        "aws_allow_http": "true",
    }


def read_iceberg(request):
    properties = {}
    if s3 := request.get("s3"):
        properties = {
            "s3.endpoint": s3["endpoint"],
            "s3.access-key-id": s3["accessKeyId"],
            "s3.secret-access-key": s3["secretAccessKey"],
            "s3.region": s3.get("region", "us-east-1"),
        }
    if catalog := request.get("catalog"):
        from pyiceberg.catalog.rest import RestCatalog

        rest = RestCatalog("test", uri=catalog["uri"], **properties, **catalog.get("properties", {}))
        table = rest.load_table(tuple(catalog["table"]))
    else:
        from pyiceberg.table import StaticTable

        table = StaticTable.from_metadata(request["location"], properties)
    scan = table.scan(row_filter=condition(request) or "true")
    return scan.to_arrow(), len(list(scan.plan_files()))


def read_delta(request):
    from deltalake import DeltaTable, QueryBuilder

    table = DeltaTable(
        request["location"], version=request.get("version"), storage_options=rust_storage_options(request)
    )
    # Its SQL engine cannot read a map whose values have gained a field, even in a table that it wrote itself.
    if "filter" not in request:
        return table.to_pyarrow_table(), None
    query = f"SELECT * FROM t WHERE {condition(request) or 'true'}"
    return pa.table(QueryBuilder().register("t", table).execute(query).read_all()), None


def read_hudi(request):
    from hudi import HudiReadOptions, HudiTableBuilder

    table = HudiTableBuilder.from_base_uri(request["location"]).with_options(rust_storage_options(request)).build()
    filters = request.get("filter", [])
    options = HudiReadOptions(filters=[(c, op, v if isinstance(v, str) else json.dumps(v)) for c, op, v in filters])
    batches = table.read(options)
    rows = pa.Table.from_batches(batches) if batches else table.get_schema().empty_table()
    return rows, len(table.get_file_slices(options))


def is_list(kind):
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_list_view(kind)


def type_name(kind):
    """In the words of `ColumnType`, whichever of Arrow's layouts the reader chose."""
    if pa.types.is_dictionary(kind):
        return type_name(kind.value_type)
    if pa.types.is_struct(kind):
        return "struct<" + ", ".join(f"{field.name}: {type_name(field.type)}" for field in kind) + ">"
    if pa.types.is_map(kind):
        return f"map<{type_name(kind.key_type)}, {type_name(kind.item_type)}>"
    if is_list(kind):
        return f"list<{type_name(kind.value_type)}>"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision}, {kind.scale})"
    if pa.types.is_timestamp(kind):
        return "timestamp" if kind.tz else "local_timestamp"
    if pa.types.is_time(kind):
        return "time"
    name = str(kind).removeprefix("large_").removesuffix("_view")
    return {"bool": "boolean", "int32": "int", "int64": "long", "date32[day]": "date"}.get(name, name)


def encode(scalar):
    """What JSON cannot hold becomes an object with one key that starts with `$`."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_dictionary(kind):
        return encode(scalar.value)
    if pa.types.is_struct(kind):
        return {field.name: encode(scalar[index]) for index, field in enumerate(kind)}
    if pa.types.is_map(kind):
        return [[encode(entry[0]), encode(entry[1])] for entry in scalar.values]
    if is_list(kind):
        return [encode(element) for element in scalar.values]
    if pa.types.is_date32(kind):
        return scalar.value
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        nanoseconds = scalar.value * {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}[kind.unit]
        return {"$bigint": str(nanoseconds // 1000)}
    value = scalar.as_py()
    if pa.types.is_decimal(kind):
        return {"$bigint": f"{value:.{kind.scale}f}".replace(".", "")}
    if pa.types.is_int64(kind):
        return {"$bigint": str(value)}
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"$number": json.dumps(value)}
    return value


def answer(request):
    read = {"iceberg": read_iceberg, "delta": read_delta, "hudi": read_hudi}[request["format"]]
    table, file_count = read(request)
    columns = [[encode(scalar) for scalar in column] for column in table.columns]
    return {
        "types": {field.name: type_name(field.type) for field in table.schema},
        "rows": [dict(zip(table.column_names, row)) for row in zip(*columns)],
        **({} if file_count is None else {"fileCount": file_count}),
    }


for line in sys.stdin:
    try:
        reply = answer(json.loads(line))
    except BaseException:  # A panic in Rust is not an Exception.
        reply = {"error": traceback.format_exc()}
    print(json.dumps(reply), flush=True)

# The readers' native threads can abort an orderly exit.
os._exit(0)
