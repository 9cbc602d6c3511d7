"""PNG and ICC written from their specifications, on NumPy and zlib alone."""

import struct
import zlib

import numpy as np

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def chunks(data):
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    found, position = [], 8
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        end = position + 8 + length
        assert data[end : end + 4] == struct.pack(">I", zlib.crc32(data[position + 4 : end]))
        found.append((kind, data[position + 8 : end]))
        position = end + 4
    return found


def assemble(parts):
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in parts
    )


def encode(samples, depth=8, **extra_chunks):
    """Encode grey, grey+alpha, RGB or RGBA samples of any legal depth."""
    samples = np.atleast_3d(samples)
    height, width, channels = samples.shape
    bits = (samples.reshape(height, -1, 1).astype(int) >> np.arange(depth)[::-1]) & 1
    rows = np.pad(np.packbits(bits.reshape(height, -1), axis=1), ((0, 0), (1, 0)))
    color_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    return assemble(
        [
            (b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)),
            *((kind.encode(), data) for kind, data in extra_chunks.items()),
            (b"IDAT", zlib.compress(rows.tobytes())),
            (b"IEND", b""),
        ]
    )


def decode(data):
    """Return 8-bit RGBA."""
    parts = chunks(data)
    tags = dict(parts)
    width, height, depth, color_type, _, _, interlaced = struct.unpack(">IIBBBBB", tags[b"IHDR"])
    stream = iter(zlib.decompress(b"".join(data for kind, data in parts if kind == b"IDAT")))
    channels = CHANNELS[color_type]
    samples = np.zeros((height, width, channels), int)
    for x, y, dx, dy in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        part = samples[y::dy, x::dx]
        if part.size:
            rows, row_bits = len(part), part[0].size * depth
            raw = unfilter(stream, rows, -(-row_bits // 8), max(1, channels * depth // 8))
            bits = np.unpackbits(raw, axis=1)[:, :row_bits].reshape(*part.shape, depth)
            part[:] = bits @ (1 << np.arange(depth)[::-1])
    if color_type == 3:
        alphas = list(tags.get(b"tRNS", b"").ljust(len(tags[b"PLTE"]) // 3, b"\xff"))
        palette = np.column_stack([np.reshape(list(tags[b"PLTE"]), (-1, 3)), alphas])
        return palette[samples[..., 0]]
    scaled = np.rint(samples * 255 / (2**depth - 1)).astype(int)
    rgba = np.full((height, width, 4), 255)
    rgba[..., :3] = scaled[..., :3] if channels >= 3 else scaled[..., :1]
    if channels in (2, 4):
        rgba[..., 3] = scaled[..., -1]
    elif b"tRNS" in tags:
        rgba[(samples == np.frombuffer(tags[b"tRNS"], ">u2")).all(axis=2), 3] = 0
    return rgba


def unfilter(stream, rows, length, step):
    lines = [[0] * (step + length)]
    for _ in range(rows):
        kind, line, above = next(stream), [0] * step, lines[-1]
        for i in range(length):
            a, b, c = line[i], above[i + step], above[i]
            paeth = min((abs(a + b - c - v), n, v) for n, v in enumerate((a, b, c)))[2]
            line.append((next(stream) + (0, a, b, (a + b) // 2, paeth)[kind]) % 256)
        lines.append(line)
    return np.array(lines, np.uint8)[1:, step:]


def as_rgba(pixels):
    pixels = np.atleast_3d(pixels).astype(int)
    channels = pixels.shape[2]
    rgb = pixels[..., :3] if channels >= 3 else pixels[..., [0, 0, 0]]
    return np.dstack([rgb, pixels[..., -1] if channels in (2, 4) else np.full(rgb.shape[:2], 255)])


def linear_profile(space=b"RGB "):
    """An ICC profile with sRGB's primaries whose values are proportional to light."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    identity, white = b"curv" + bytes(8), xyz(0.9642, 1, 0.8249)
    tags = {b"wtpt": white, b"kTRC": identity}
    if space == b"RGB ":
        tags = {b"wtpt": white, b"rTRC": identity, b"gTRC": identity, b"bTRC": identity}
        tags[b"rXYZ"] = xyz(0.43607, 0.22249, 0.01392)
        tags[b"gXYZ"] = xyz(0.38515, 0.71687, 0.09708)
        tags[b"bXYZ"] = xyz(0.14307, 0.06061, 0.71410)
    return profile(b"mntr", space, b"XYZ ", tags)


def inverting_cmyk_profile():
    """A printer profile in which more black ink gives a lighter grey, as no default would."""
    ramp = bytes(range(256))
    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).ravel())
    table = bytes([0, 128, 128, 255, 128, 128] * 8)
    lut = b"mft1\0\0\0\0\x04\x03\x02\0" + identity + ramp * 4 + table + ramp * 3
    return profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": lut, b"A2B1": lut})


def profile(device, space, connection, tags):
    table, body = struct.pack(">I", len(tags)), b""
    start = 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    header = struct.pack(">I4x4s", start + len(body), b"\x02\x10\0\0") + device + space + connection
    header = (header + bytes(12) + b"acsp").ljust(68, b"\0") + struct.pack(
        ">3i", 63190, 65536, 54061
    )
    return header.ljust(128, b"\0") + table + body


def srgb_from_linear(values):
    light = np.asarray(values) / 255
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
