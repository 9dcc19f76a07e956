"""The page's data as bytes, which `scripts/unpack.js` reads.

They are JSON, a line feed, and the arrays that the JSON points to. An array of whole numbers is
stored less its least value, one byte plane after another, which compresses well. Other numbers are
decimal mantissas and exponents, so the page shows the digits that the tables have. Texts are
numbers in one list of the distinct ones.
"""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import deflate
import numpy as np
import pandas as pd

_LEVEL = 4  # of compression; level 6 gains 1% for half as much time again
_MISSING = 999  # the exponent of NaN
_MOST_PLACES = 300


@dataclass(frozen=True)
class Rounded:
    """Numbers of which `digits` significant ones are kept, and at most `places` decimals."""

    values: Any
    digits: int = 4
    places: int = _MOST_PLACES


def pack(data: Any) -> bytes:
    """`data` is made of what JSON holds, dataclasses, arrays, data frames and `Rounded`."""
    packer = _Packer()
    tree = {"data": packer.plain(data), "texts": list(packer.texts)}
    return json.dumps(tree, separators=(",", ":"), allow_nan=False).encode() + b"\n" + packer.arrays


def compressed(content: bytes) -> str:
    """As base64 of zlib, which holds nothing that HTML would read as markup."""
    return base64.b64encode(deflate.zlib_compress(content, _LEVEL)).decode()


class _Packer:
    def __init__(self) -> None:
        self.arrays = bytearray()
        self.texts: dict[str, int] = {}

    def plain(self, value: Any) -> Any:
        if isinstance(value, Rounded):
            return self._decimals(np.asarray(value.values, float), value.digits, value.places)
        if is_dataclass(value):
            return {own.name: self.plain(getattr(value, own.name)) for own in fields(value)}
        if isinstance(value, Mapping | pd.DataFrame):
            return {str(key): self.plain(item) for key, item in value.items()}
        if isinstance(value, np.ndarray | pd.Series | pd.Index):
            return self._array(value)
        if isinstance(value, list | tuple):
            return [self.plain(item) for item in value]
        value = value.item() if isinstance(value, np.generic) else value
        return None if value != value else value

    def _array(self, values: Any) -> dict[str, Any]:
        if values.dtype.kind in "iub":
            return self._whole(np.asarray(values))
        if values.dtype.kind == "f":
            values = np.asarray(values)
            whole = np.array_equal(values, np.rint(values), equal_nan=True)
            return self._decimals(values, *((15, 0) if whole else (4, _MOST_PLACES)))
        codes, distinct = pd.factorize(values)
        number = self.texts.setdefault
        known = [number(text, len(self.texts)) for text in [*distinct.tolist(), ""]]
        return {"$": "texts", "codes": self._whole(np.array(known)[codes])}

    def _decimals(self, values: np.ndarray, digits: int, places: int) -> dict[str, Any]:
        known = np.isfinite(values)
        values = np.where(known, values, 0)
        size = np.floor(np.log10(np.abs(values), where=values != 0, out=np.zeros(values.shape)))
        exponents = np.maximum(size - digits + 1, -places)
        return {
            "$": "decimals",
            "mantissas": self._whole(np.rint(values * 10.0**-exponents)),
            "exponents": self._whole(np.where(known, exponents, _MISSING)),
        }

    def _whole(self, values: np.ndarray) -> dict[str, Any]:
        """An array of several dimensions is read back flat, row after row."""
        values = values.ravel()
        least = int(values.min()) if len(values) else 0
        span = int(values.max()) - least if len(values) else 0
        planes, offset = (span.bit_length() + 7) // 8, len(self.arrays)
        rest = values.astype(np.int64) - least
        for plane in range(planes):
            self.arrays += (rest >> 8 * plane).astype(np.uint8).tobytes()
        return {"$": "whole", "at": offset, "n": len(values), "least": least, "planes": planes}
