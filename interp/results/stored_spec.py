"""A spec with its includes and settings as attributes of a result, and back again without the original files."""

from __future__ import annotations

import functools
import json
from collections.abc import Hashable, Mapping
from typing import Any

from interp.syntax import tree
from interp.syntax.files import SpecFile, with_settings
from interp.syntax.parse import parse


def spec_attributes(file: SpecFile) -> dict[str, str]:
    files = file.with_includes()
    written = [each for each in files if not each.is_setting]
    return {
        "spec_name": written[0].name,
        "spec": written[0].text,
        "spec_includes": json.dumps([{"name": each.name, "text": each.text} for each in written[1:]]),
        "spec_links": json.dumps([[written.index(other) for other in each.includes] for each in written]),
        "settings": json.dumps([each.text for each in reversed(files) if each.is_setting]),
    }


def stored_spec(attrs: Mapping[Hashable, Any]) -> SpecFile:
    written = [{"name": attrs["spec_name"], "text": attrs["spec"]}, *json.loads(attrs["spec_includes"])]
    links = json.loads(attrs["spec_links"])

    @functools.cache
    def file_at(place: int) -> SpecFile:
        name, text = written[place]["name"], written[place]["text"]
        parts = list(parse(name, text))
        title = next((each.text for each in parts if isinstance(each, tree.Title)), "")
        statements = tuple(each for each in parts if isinstance(each, tree.Statement))
        return SpecFile(name, text, title, statements, tuple(map(file_at, links[place])))

    return with_settings(file_at(0), json.loads(attrs["settings"]))
