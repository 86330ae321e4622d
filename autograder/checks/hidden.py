"""A number that cannot be read, but that shows itself to a value that comes close to it."""

import hashlib
import math
import struct
from dataclasses import dataclass
from numbers import Real
from typing import Any

REACH = 0.01  # twice the distance at which a by-hand check says "close"


@dataclass(frozen=True)
class Hidden:
    """Enciphered by its own rounded value. Guessing opens it, as it would any instant check."""

    salt: bytes
    cipher: bytes
    is_whole: bool = False

    @classmethod
    def of(cls, number: float, salt: bytes, is_whole: bool = False) -> "Hidden":
        cipher = _masked(struct.pack("<d4x", number), salt, round(number / REACH))
        return cls(salt, cipher, is_whole)

    def seen_from(self, guess: Any) -> float:
        """The number if the guess is near it, and otherwise one that is far from the guess."""
        if not isinstance(guess, Real) or not abs(near := float(guess) / REACH) < 1e15:
            return 0.0
        for step in (0, -1, 1):
            plain = _masked(self.cipher, self.salt, round(near) + step)
            if plain.endswith(bytes(4)):
                (number,) = struct.unpack("<d4x", plain)
                return int(number) if self.is_whole else number
        return math.inf


def _masked(data: bytes, salt: bytes, key: int) -> bytes:
    mask = hashlib.sha256(salt + str(key).encode()).digest()
    return bytes(a ^ b for a, b in zip(data, mask, strict=False))
