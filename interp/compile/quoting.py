"""The only ways in which a spec's titles, descriptions and labels reach generated code. Each keeps them text."""


def literal(text: str) -> str:
    quoted = repr(text)
    return quoted if '"' in text or "'" in text else f'"{quoted[1:-1]}"'


def comment_text(text: str) -> str:
    """Only a line end could close a comment, and no line end is printable."""
    return "".join(character if character.isprintable() else " " for character in text).strip()


def docstring_text(text: str) -> str:
    return comment_text(text).replace("\\", "\\\\").replace('"', '\\"')
