"""From bytes in any encoding to blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterable, Iterator

import chardet
import numpy as np

from engine.errors import CannotRead
from engine.progress import checkpoint

BLOCK_BYTES = 4_000_000
LONGEST_LINE = 16_000_000
LONGEST_CELL_LINES = 100
EVIDENCE_BYTES = 100_000
# Given other code pages too, chardet takes the few accents of a short Western table for one of them.
DETECTED_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def encoding_of(chunks: list[bytes]) -> str:
    """Judged on the first stretch that is not plain ASCII, which may lie deep in a large file."""
    chunk = next((chunk for chunk in chunks if not chunk.isascii()), chunks[0])
    stretches = (chunk[start : start + EVIDENCE_BYTES] for start in range(0, len(chunk), EVIDENCE_BYTES))
    evidence = next((stretch for stretch in stretches if not stretch.isascii()), chunk[:EVIDENCE_BYTES])
    found = chardet.detect(evidence, include_encodings=DETECTED_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise CannotRead("it holds binary data, not text or a workbook.")
    return "utf-8" if found == "utf-8-sig" else codecs.lookup(found).name


def as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Bytes that mean nothing in the encoding become U+FFFD."""
    try:
        b"0000".decode(encoding, "replace")  # Refuses codecs that are not for text.
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        for chunk in chunks:
            yield decoder.decode(chunk).encode(errors="replace")
        yield decoder.decode(b"", final=True).encode(errors="replace")
    except (LookupError, ValueError) as error:
        raise CannotRead(f"it cannot be decoded as {encoding!r}: choose another encoding.") from error


def whole_lines(chunks: Iterable[bytes]) -> list[bytes]:
    """The same text in blocks that end with a row, with no byte-order mark and no line ended by CR alone."""
    blocks, rest = [], b""
    for chunk in chunks:
        checkpoint()
        text = rest + chunk
        # A final CR may be half of a CRLF.
        ready = text.rstrip(b"\r") if len(text) < LONGEST_LINE else text
        ready, held = _without_lone_returns(ready), text[len(ready) :]
        end = row_end(ready, len(ready))
        blocks.append(ready[:end])
        rest = ready[end:] + held
        if len(rest) > LONGEST_LINE:
            raise CannotRead(f"it has a line of over {LONGEST_LINE // 10**6} MB, so it is not a table.")
    blocks.append(_without_lone_returns(rest + b"\n") if rest else b"")
    blocks = [block for block in blocks if block] or [b"\n"]
    blocks[0] = blocks[0].removeprefix(codecs.BOM_UTF8)
    return blocks


def row_end(text: bytes, before: int) -> int:
    """The last place up to `before` where a line ends, outside quotes if there is one near. 0 if none."""
    end = text.rfind(b"\n", 0, before) + 1
    if text.find(b'"', 0, end) < 0 or occurrences(text[:end], '"') % 2 == 0:
        return end
    earlier = end
    for _ in range(LONGEST_CELL_LINES):
        earlier = text.rfind(b"\n", 0, max(earlier - 1, 0)) + 1
        if text.count(b'"', earlier, end) % 2:
            return earlier
    return end


def occurrences(text: bytes, mark: str) -> int:
    """Several times as quick as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(mark)))


def lines_of(block: bytes, most: int = -1) -> list[str]:
    return [line.decode().removesuffix("\r") for line in block.split(b"\n", most)[:-1]]


def _without_lone_returns(text: bytes) -> bytes:
    if b"\r" in text:
        codes = np.frombuffer(text, np.uint8)
        if ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
            return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text
