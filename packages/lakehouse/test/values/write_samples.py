"""Prints schemas, each with a payload, as the Python client and protoc write them."""

import enum
import json
import tempfile
from base64 import b64encode
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import grpc_tools
from google.protobuf import descriptor_pb2, json_format, message_factory
from grpc_tools import protoc
from pulsar import schema


class Colour(enum.Enum):
    red = 1
    green = 5


class Line(schema.Record):
    sku = schema.String()


class Order(schema.Record):
    id = schema.Long(required=True)
    note = schema.String()
    blob = schema.Bytes()
    colour = schema.CustomEnum(Colour)
    lines = schema.Array(Line())
    prices = schema.Map(schema.Double())


def sample(codec, value):
    return {"definition": json.loads(codec.schema_info().schema()), "payload": codec.encode(value).hex()}


def logical_types():
    types = {
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2},
        "day": {"type": "int", "logicalType": "date"},
        "at": {"type": "long", "logicalType": "timestamp-micros"},
    }
    definition = {"type": "record", "name": "L", "fields": [{"name": n, "type": t} for n, t in types.items()]}
    value = {
        "price": Decimal("-12345678901234567890.12"),
        "day": date.min,
        "at": datetime(2024, 2, 3, 4, 5, 6, 789123, timezone.utc),
    }
    return sample(schema.AvroSchema(None, definition), value)


def protobuf(source, value):
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "m.proto").write_text(source)
        output = Path(directory, "set")
        includes = [f"-I{directory}", f"-I{Path(grpc_tools.__file__).parent / '_proto'}"]
        assert protoc.main(["protoc", *includes, "--include_imports", f"-o{output}", "m.proto"]) == 0
        files = output.read_bytes()
    classes = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(files).file)
    return {
        "definition": {"fileDescriptorSet": b64encode(files).decode(), "rootMessageTypeName": "shop.M"},
        "payload": json_format.ParseDict(value, classes["shop.M"]()).SerializeToString().hex(),
    }


PROTO3 = """syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto";
message M { int32 a = 1; optional int32 b = 2; map<uint64, double> c = 3; google.protobuf.Timestamp d = 4; }"""

EDITION = """edition = "2023"; package shop;
message M {
  message P { int32 x = 1; }
  int32 a = 1;
  int32 b = 2 [features.field_presence = IMPLICIT];
  P c = 3 [features.message_encoding = DELIMITED];
}"""

order = Order(id=2**63 - 1, blob=b"abcd", colour=Colour.green, lines=[Line(sku="名")], prices={"a": 0.1})
samples = {
    "avro": sample(schema.AvroSchema(Order), order),
    "json": sample(schema.JsonSchema(Order), order),
    "logical": logical_types(),
    "proto3": protobuf(PROTO3, {"c": {str(2**64 - 1): 0.5}, "d": "9999-12-31T23:59:59.999999999Z"}),
    "edition": protobuf(EDITION, {"c": {"x": -1}}),
}
print(json.dumps(samples))
