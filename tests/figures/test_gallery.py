"""The gallery is what its script makes, and the manual's commands run."""

import importlib.util
import re
import shlex
from pathlib import Path

from interp.render.figures import kinds, skill

DOCS = Path(__file__).parents[2] / "docs"
found = importlib.util.spec_from_file_location("make_gallery", DOCS / "make_gallery.py")
found.loader.exec_module(gallery := importlib.util.module_from_spec(found))


def test_the_page_is_current_and_has_every_kind_labelled_as_synthetic():
    assert (DOCS / "gallery.md").read_text("utf-8") == gallery.page()
    images = {path.name: path.read_text("utf-8") for path in (DOCS / "gallery").iterdir()}
    assert images.keys() == set(map(gallery.image_of, gallery.SECTIONS.values()))
    assert not [kind for kind in kinds.KINDS | skill.KINDS if not any(name.endswith(f"{kind}.svg") for name in images)]
    assert not [name for name, svg in images.items() if "diagram" not in name and ">Synthetic data" not in svg]


def test_the_script_makes_the_images_of_the_readme(tmp_path, monkeypatch):
    sections = {heading: x for heading, x in gallery.SECTIONS.items() if "readme" in gallery.image_of(x)}
    monkeypatch.setattr(gallery, "SECTIONS", sections)
    gallery.write_gallery(tmp_path)
    assert "<svg" in (tmp_path / "gallery/readme_diagram.svg").read_text("utf-8")
    assert "20 models" in (tmp_path / "gallery/readme_posterior.svg").read_text("utf-8")


def test_the_commands_of_the_manual_write_their_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / "figures.md").read_text("utf-8"), re.DOTALL)
    for _, *words in map(shlex.split, "".join(blocks).splitlines()):
        assert gallery.main(words) == 0, words
        assert (tmp_path / words[words.index("-o") + 1]).stat().st_size
