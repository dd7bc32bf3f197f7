"""Adds to the OpenAPI schema what every operation shares."""

from typing import Any

from corpora.formats.parts.writers import CONTENT_TYPES

_REFUSALS = {
    "400": "The request is wrong.",
    "401": "The token is missing, unknown or revoked.",
    "403": "Your role does not allow this, or a session's request lacks its CSRF token.",
    "404": "There is no such thing, or none that you may see.",
    "409": "Something changed first, or is not in the state that this needs.",
    "413": "The request is too large.",
    "415": "The body is in a format that this does not take.",
    "429": "Too many requests. `Retry-After` gives the seconds to wait.",
    "503": "The database or the file storage is unreachable or full.",
}
_OF_A_BODY = ("413", "415")


def add_refusals(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    schemas = result["components"]["schemas"]
    schemas["Refusal"] = {
        "type": "object",
        "description": "Either `detail`, or each field that is at fault with its problems.",
        "properties": {"detail": {"type": "string"}},
        "additionalProperties": {"oneOf": [{"type": "array", "items": {}}, {"type": "object"}]},
    }
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for path, operations in result["paths"].items():
        for operation in operations.values():
            for status, description in _REFUSALS.items():
                if status in _OF_A_BODY and "requestBody" not in operation:
                    continue
                if status == "429" and "predict/" not in path:
                    continue
                operation["responses"].setdefault(status, {"description": description, "content": content})
    return result


def add_table_formats(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Add CSV and LaTeX, for `?format=`, to whatever answers with tables."""
    for operation in (operation for operations in result["paths"].values() for operation in operations.values()):
        content = operation["responses"].get("200", {}).get("content", {})
        if content.get("application/json", {}).get("schema") == {"$ref": "#/components/schemas/Tables"}:
            content |= {CONTENT_TYPES[format]: {"schema": {"type": "string"}} for format in ("csv", "latex")}
    return result


def close_requests(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """State that a request's body may have no field that we don't know."""
    for name, schema in result["components"]["schemas"].items():
        if name.endswith("Request") and "properties" in schema:
            schema["additionalProperties"] = False
    return result
