"""Telling the text that describes and credits a picture from camera and location data."""

import re
from typing import Any

# These match a keyword's words, in lower case and with spaces between them.
_PLACE_OR_CAMERA = (
    r"gps|\bgeo(?!m|r)|latitude|longitude|altitude|(?<!al)(?<!re)location"
    r"|\b(camera|lens|city|country|province|postal|(post|zip) ?code)|\b(lat|lon|lng|icbm)\b"
    r"|^(make|model|place|state|town|street|address|coord(inate)?s)$"
)
# ImageMagick and ExifTool store the fields of these records as text, under the record's name.
_RECORD = r"\b(exif|iptc|xmp)|^(tiff|dng|aux|photoshop)\b"
_CREDIT = r"rights?\b|artist|author|by ?line|caption|creator$|credit|description|headline|title"

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
# XMP may hold anything, so only the listed properties are kept. Many readers know a namespace only
# by its usual prefix, which is the key.
_NAMESPACES = {
    "x": ("adobe:ns:meta/", "(?!)"),
    "rdf": (_RDF[1:-1], "(?!)"),
    "dc": ("http://purl.org/dc/elements/1.1/", "(?!coverage).*"),
    "cc": ("http://creativecommons.org/ns#", ".*"),
    "plus": ("http://ns.useplus.org/ldf/xmp/1.0/", ".*"),
    "xmp": ("http://ns.adobe.com/xap/1.0/", "CreatorTool|Label|Rating"),
    "xmpRights": ("http://ns.adobe.com/xap/1.0/rights/", ".*"),
    "photoshop": (
        "http://ns.adobe.com/photoshop/1.0/",
        "AuthorsPosition|CaptionWriter|Credit|Headline|Instructions|Source",
    ),
    "Iptc4xmpCore": ("http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/", "(AltText|ExtDescr).*"),
    "Iptc4xmpExt": ("http://iptc.org/std/Iptc4xmpExt/2008-02-29/", "DigitalSourceType"),
    "GPano": ("http://ns.google.com/photos/1.0/panorama/", ".*"),
}
_PREFIXES = {"{" + uri: prefix for prefix, (uri, _) in _NAMESPACES.items()}


def is_private(keyword: str) -> bool:
    """Tell whether a PNG keyword names camera or location data, however its words are joined."""
    words = " ".join(re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", keyword)).lower()
    is_field = re.search(_RECORD, words) and not re.search(_CREDIT, words)
    return bool(is_field or re.search(_PLACE_OR_CAMERA, words))


def public_xmp(packet: bytes) -> bytes:
    """Return a packet with the listed properties alone, or nothing if it has none of them."""
    from xml.etree.ElementTree import Element, SubElement, tostring

    root = Element("{adobe:ns:meta/}xmpmeta")
    public = SubElement(SubElement(root, _RDF + "RDF"), _RDF + "Description", {_RDF + "about": ""})
    for description in (child for rdf in parse_xmp(packet).iter(_RDF + "RDF") for child in rdf):
        for name, value in description.items():
            if _is_public(name):
                SubElement(public, name).text = value
        public.extend([child for child in description if _is_public(child.tag)])
    declarations = {}

    def prefixed(name: str) -> str:
        namespace, _, local = name.partition("}")
        if prefix := _PREFIXES.get(namespace):
            declarations[f"xmlns:{prefix}"] = namespace[1:]
        return f"{prefix}:{local}" if prefix else name

    for element in root.iter():
        element.tag = prefixed(element.tag)
        element.attrib = {prefixed(name): value for name, value in element.items()}
    root.attrib = declarations
    return tostring(root, "utf-8") if len(public) else b""


def _is_public(name: str) -> bool:
    namespace, _, local = name.partition("}")
    prefix = _PREFIXES.get(namespace)
    return bool(prefix and re.fullmatch(_NAMESPACES[prefix][1], local))


def parse_xmp(packet: bytes) -> Any:
    from xml.etree.ElementTree import fromstring  # Most runs never need it.

    return fromstring(packet.strip(b"\0 \r\n"))
