"""A picture's size by its file's header. Blender tells it only after decoding, which a false size makes ruinous."""

import re
import struct

_HEADER_BYTES = 1_000_000  # that are searched
_JPEG = b"\xff\xd8"
_JPEG_END = b"\xff\xd9"
_PNG = b"\x89PNG"
# The markers that start a JPEG's frame, which gives its size. Three in their range mean something else.
_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}

# For each format: all that comes before its two sides, and how those are packed.
_SIDES = {
    "PNG": (rb"\x89PNG.{12}", ">II"),
    "BMP": (rb"BM.{16}", "<ii"),
    "AVIF": (rb".{4}ftyp.*?ispe.{4}", ">II"),
    "JPEG 2000": (rb".{4}jP  .*?ihdr", ">II"),
    "JPEG 2000 codestream": (rb"\xff\x4f\xff\x51.{4}", ">II"),
    "Photoshop": (rb"8BPS.{10}", ">II"),
    "DDS": (rb"DDS .{8}", "<II"),
    "Iris": (rb"\x01\xda.{4}", ">HH"),
    "DPX": (rb"SDPX.{768}", ">II"),
    "DPX, little-endian": (rb"XPDS.{768}", "<II"),
    "Cineon": (rb"\x80\x2a\x5f\xd7.{196}", ">II"),
    "Targa": (rb".[\x00\x01][\x01-\x03\x09-\x0b].{9}", "<HH"),  # last, as it has no signature
}
_OPENEXR = rb"v/1\x01.*?dataWindow\0box2i\0.{4}"
_RADIANCE = rb"#\?(?:RADIANCE|RGBE).*?\n\n[-+][XY] (\d{1,10}) [-+][XY] (\d{1,10})"
_WEBP = rb"RIFF.{4}WEBPVP8(.).{4}"
_WEBP_SIDE_BITS = 14


def declared_sides(data: bytes) -> tuple[int, ...] | None:
    """In either order. None for a TIFF, whose tags give them, and for an unknown format.

    Raises `struct.error` or `IndexError` where the header is cut short.
    """
    if data.startswith(_JPEG):
        frame = _jpeg_frame(data)
        return None if frame is None else struct.unpack_from(">HH", data, offset=frame + 5)
    if found := _header(_OPENEXR, data):
        left, top, right, bottom = struct.unpack_from("<iiii", data, found.end())
        return right - left + 1, bottom - top + 1
    if found := _header(_RADIANCE, data):
        return int(found[1]), int(found[2])
    if found := _header(_WEBP, data):
        return _webp_sides(data, kind=found[1], start=found.end())
    for lead, packing in _SIDES.values():
        if found := _header(lead, data):
            return struct.unpack_from(packing, data, found.end())
    return None


def has_its_end(data: bytes) -> bool:
    if data.startswith(_PNG):
        return b"IEND" in data
    if data.startswith(_JPEG):
        return data.find(_JPEG_END, _jpeg_frame(data)) >= 0  # a thumbnail before the frame has an end of its own
    return True


def _header(pattern: bytes, data: bytes) -> re.Match[bytes] | None:
    return re.compile(pattern, re.DOTALL).match(data, endpos=_HEADER_BYTES)


def _webp_sides(data: bytes, kind: bytes, start: int) -> tuple[int, int]:
    """The extended, the lossless and the lossy kind each pack them otherwise."""
    if kind == b"X":
        width, height = struct.unpack_from("<4x3s3s", data, start)
        return int.from_bytes(width, "little") + 1, int.from_bytes(height, "little") + 1
    side_mask = 2**_WEBP_SIDE_BITS - 1
    if kind == b"L":
        [bits] = struct.unpack_from("<xI", data, start)
        return (bits & side_mask) + 1, (bits >> _WEBP_SIDE_BITS & side_mask) + 1
    width, height = struct.unpack_from("<6xHH", data, start)
    return width & side_mask, height & side_mask


def _jpeg_frame(data: bytes) -> int | None:
    """Where the frame's segment starts. Each segment is 0xFF, a marker, and a length that counts itself."""
    start = len(_JPEG)
    while data[start + 1] not in _JPEG_FRAME_MARKERS:
        if data[start] != 0xFF:
            return None  # stray bytes between segments, which decoders forgive
        if data[start + 1] == 0xFF:  # padding
            start += 1
        else:
            [length] = struct.unpack_from(">H", data, offset=start + 2)
            start += 2 + length
    return start
