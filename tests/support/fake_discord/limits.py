"""Validate payloads against Discord's documented limits. Each `list_*` function returns the violations."""

from collections.abc import Iterator

ACK_TIMEOUT_SECONDS, TOKEN_LIFETIME_SECONDS, MAX_FILE_BYTES = 3.0, 900.0, 10 << 20
COMPONENTS_V2 = 1 << 15


def get_length(value: str | list) -> int:
    """Return the length of a list, or of a string in UTF-16 code units.

    That is the stricter of Discord's two possible counts.
    """
    return len(value.encode("utf-16-le")) // 2 if isinstance(value, str) else len(value)


def walk_components(components: list[dict] | None) -> Iterator[dict]:
    """Yield each of `components` and its descendants, depth first."""
    for component in components or []:
        yield component
        yield from walk_components(component.get("components"))
        yield from walk_components([component["component"]] if "component" in component else [])


def _list_length_violations(payload: dict | None, **limits: int) -> list[str]:
    """Return a violation for each key of `payload` whose value is longer than its entry in `limits`."""
    lengths = {key: get_length((payload or {}).get(key) or "") for key in limits}
    return [f"{key}: {lengths[key]} > {limit}" for key, limit in limits.items() if lengths[key] > limit]


def _list_menu_violations(menu: dict) -> list[str]:
    values = [option["value"] for option in menu["options"]]
    violations = _list_length_violations(menu, options=25) + (
        [] if values and len(set(values)) == len(values) else ["bad menu options"]
    )
    return violations + [
        violation
        for option in menu["options"]
        for violation in _list_length_violations(option, label=100, value=100, description=100)
    ]


def _list_layout_violations(payload: dict) -> list[str]:
    all_components = list(walk_components(payload["components"]))
    rows = [component["components"] for component in all_components if component["type"] == 1]
    violations = [
        "a menu shares its row" for row in rows if len(row) > 1 and any(component["type"] == 3 for component in row)
    ]
    if not payload["flags"] & COMPONENTS_V2:
        return (
            violations
            + _list_length_violations(payload, components=5)
            + ["needs the Components V2 flag" for component in payload["components"] if component["type"] != 1]
        )
    violations += [f"{key} with Components V2" for key in ("content", "embeds") if payload[key]]
    texts = [component["content"] for component in all_components if component["type"] == 10]
    violations += [] if all(texts) else ["empty text display"]
    components_repr = str(payload["components"])
    violations += [
        f"{attachment['filename']} is never shown"
        for attachment in payload["attachments"]
        if f"attachment://{attachment['filename']}" not in components_repr
    ]
    return violations + _list_length_violations(
        {"text": "".join(texts), "components": all_components}, text=4000, components=40
    )


def _list_component_violations(components: list[dict]) -> list[str]:
    violations, all_components = [], list(walk_components(components))
    for component in all_components:
        violations += _list_length_violations(component, custom_id=100, label=80 if component["type"] == 2 else 45)
        violations += _list_length_violations(component, placeholder=150 if component["type"] == 3 else 100, value=4000)
        violations += _list_menu_violations(component) if component["type"] == 3 else []
        violations += _list_length_violations(component, components=5) if component["type"] == 1 else []
    custom_ids = [component["custom_id"] for component in all_components if component.get("custom_id")]
    return violations + (["duplicate custom_id"] if len(custom_ids) != len(set(custom_ids)) else [])


def list_message_violations(payload: dict) -> list[str]:
    """Return the limits that the message `payload` violates."""
    violations = (
        _list_length_violations(payload, content=2000, embeds=10, attachments=10)
        + _list_layout_violations(payload)
        + _list_component_violations(payload["components"])
    )
    embed_text_length = 0
    for embed in payload["embeds"]:
        violations += _list_length_violations(embed, title=256, description=4096, fields=25)
        violations += _list_length_violations(embed.get("footer"), text=2048) + _list_length_violations(
            embed.get("author"), name=256
        )
        texts = [embed.get("title"), embed.get("description")]
        texts += [embed.get("footer", {}).get("text"), embed.get("author", {}).get("name")]
        for embed_field in embed.get("fields", []):
            violations += _list_length_violations(embed_field, name=256, value=1024)
            texts += [embed_field["name"], embed_field["value"]]
        embed_text_length += sum(get_length(text or "") for text in texts)
    if embed_text_length > 6000:
        violations.append(f"embed text: {embed_text_length} > 6000")
    if not any(payload[key] for key in ("content", "embeds", "components", "attachments")):
        violations.append("empty message")
    return violations


def list_modal_violations(payload: dict) -> list[str]:
    """Return the limits that the modal `payload` violates."""
    return _list_length_violations(payload, custom_id=100, title=45, components=5) + _list_component_violations(
        payload["components"]
    )


def list_choice_violations(payload: dict) -> list[str]:
    """Return the limits that the `choices` of `payload`, an option or an autocomplete response, violate."""
    violations = _list_length_violations(payload, choices=25)
    for choice in payload.get("choices") or []:
        violations += _list_length_violations(
            {"name": choice["name"], "value": str(choice["value"])}, name=100, value=100
        )
        violations += [] if choice["name"] else ["empty choice name"]
    return violations


def list_command_violations(tree: list[dict]) -> list[str]:
    """Return the limits that the command definitions in `tree` violate."""
    violations = _list_length_violations(
        {"commands": [command for command in tree if command.get("type", 1) == 1]}, commands=100
    )

    def visit_node(node: dict) -> int:
        violations.extend(
            _list_length_violations(node, name=32, description=100, options=25) + list_choice_violations(node)
        )
        options = node.get("options") or []
        required_flags = [bool(option.get("required")) for option in options]
        if required_flags != sorted(required_flags, reverse=True):
            violations.append(f"{node['name']}: required option after an optional one")
        text_length = get_length(node["name"]) + get_length(node.get("description") or "")
        text_length += sum(
            get_length(choice["name"]) + get_length(str(choice["value"])) for choice in node.get("choices") or []
        )
        return text_length + sum(map(visit_node, options))

    size_violations = [f"{command['name']}: over 8000 characters" for command in tree if visit_node(command) > 8000]
    return violations + size_violations
