"""Short codes such as K7Q, by which a person names a request from a phone."""

import zlib
from collections.abc import Container
from itertools import product

# No two of these look alike, and those that rhyme with B, or sound like M or F, are left out.
_LETTERS = "AFHJKLMQRTUWXY"
_DIGITS = "2345679"

CODES = tuple(map("".join, product(_LETTERS, _DIGITS, _LETTERS)))
"""The digit in the middle keeps a code from being a word."""
CODE = f"(?:[{_LETTERS}][{_DIGITS}][{_LETTERS}]){{1,2}}"
"""A pattern. A request has one group of three, and an approval two."""
ANY_CODE = "(?:[A-Z][0-9][A-Z]){1,2}"
"""What has the shape of a code, even if it was mistyped."""


def free_code(seed: str, taken: Container[str]) -> str | None:
    """A seed that is a code asks for itself. Other seeds scatter, so a typo seldom names one."""
    start = CODES.index(seed) if seed in CODES else zlib.crc32(seed.encode()) % len(CODES)
    return next((code for code in CODES[start:] + CODES[:start] if code not in taken), None)


def approval_code(digest: bytes) -> str:
    """Twice as long, so that a late reply cannot meet a request or another revision by chance."""
    first, second = divmod(int.from_bytes(digest) % len(CODES) ** 2, len(CODES))
    return CODES[first] + CODES[second]


def is_approval(code: str) -> bool:
    return len(code) > len(CODES[0])
