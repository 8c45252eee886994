"""Kubernetes quantities of storage."""

import math
import string
from fractions import Fraction

MEBIBYTE = 1 << 20
FACTORS = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40}


def to_bytes(quantity: str) -> int:
    amount = quantity.rstrip(string.ascii_letters)
    return math.ceil(Fraction(amount) * FACTORS[quantity.removeprefix(amount)])


def round_up(quantity: str) -> str:
    """The size of the volume that serves this request."""
    return f"{math.ceil(Fraction(to_bytes(quantity), MEBIBYTE))}Mi"
