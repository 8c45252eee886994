"""Protocol Buffers for dataclasses, as far as messages.py needs them."""

from dataclasses import fields
from io import BytesIO
from typing import Any, TypeVar, get_args

VARINT = 0
LENGTH_DELIMITED = 2

Message = TypeVar("Message")


def field_names(message: Any) -> dict[int, str]:
    return {get_args(field.type)[1]: field.name for field in fields(message)}


def encode_varint(value: int) -> bytes:
    rest = value >> 7
    return bytes([value & 0x7F | 0x80]) + encode_varint(rest) if rest else bytes([value])


def read_varint(stream: BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte & 0x7F | read_varint(stream) << 7 if byte & 0x80 else byte


def encode_field(number: int, value: object) -> bytes:
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(encode_field(number, item) for item in value)
    if isinstance(value, int):
        return encode_varint(number << 3 | VARINT) + encode_varint(value)
    body = value.encode() if isinstance(value, str) else encode(value)
    return encode_varint(number << 3 | LENGTH_DELIMITED) + encode_varint(len(body)) + body


def encode(message: object) -> bytes:
    return b"".join(encode_field(number, getattr(message, name)) for number, name in field_names(message).items())


def decode(kind: type[Message], data: bytes) -> Message:
    """Reads the strings and booleans that the class declares, and skips every other field."""
    message = kind()
    names = field_names(message)
    stream = BytesIO(data)
    while stream.tell() < len(data):
        number, wire_type = divmod(read_varint(stream), 8)
        if wire_type not in (VARINT, LENGTH_DELIMITED):
            raise ValueError(f"field {number} has the unsupported wire type {wire_type}")
        value = read_varint(stream)
        body = stream.read(value) if wire_type == LENGTH_DELIMITED else None
        if number in names:
            setattr(message, names[number], bool(value) if body is None else body.decode())
    return message
