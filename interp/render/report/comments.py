"""The headed comments of a spec, such as `# Source:`, with the indented lines that continue them."""

import re


def headed_comments(text: str, heading: str) -> list[str]:
    blocks = re.findall(rf"^[ \t]*#[ \t]*{heading}:(.*(?:\n[ \t]*#[ \t]{{2,}}.*)*)", text, re.MULTILINE | re.IGNORECASE)
    return [" ".join(re.sub(r"\n[ \t]*#", " ", block).split()) for block in blocks if block.strip()]
