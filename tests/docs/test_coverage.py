"""The manual names all that interp has, and nothing that it lacks."""

import re

import pytest
from pages import DOCS, PAGES, ROOT, all_commands, prose_of, text_of

import interp
from interp.datasets.catalogue import DATASETS
from interp.render.figures import kinds, skill

COMMANDS = all_commands()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path.name), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def spellings(parameter):
    return [x for x in [*parameter.opts, *parameter.secondary_opts] if x.startswith("--")]


def options(command):
    return {x for each in command.params for x in spellings(each)}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#(.*?))?\)", re.sub("`.*?`", "", prose_of(page))):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)


@pytest.mark.parametrize("page", PAGES)
def test_paths_in_the_repository_exist(page):
    paths = re.findall(r"[` ]((?:interp|tests|benchmarks|docs|specs|grammar|\.ci)/[\w./]*)[` ]", prose_of(page))
    assert not [path for path in paths if not (ROOT / path).exists()]


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text_have_those_options(page):
    for name, rest in re.findall(r"`interp ([a-z]+)(.*?)`", prose_of(page)):
        assert set(re.findall(r"--[\w-]+", rest)) <= options(COMMANDS[name]) | {"--help"}, (name, rest)


def test_the_readme_leads_to_every_page():
    assert not [page for page in PAGES if page != "README.md" and f"{page})" not in text_of("README.md")]


def test_every_option_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    for command in COMMANDS.values():
        for each in command.params:
            names = spellings(each)
            assert not names or any(re.search(rf"{x}(?![\w-])", manual) for x in names), (command.name, names)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands.md", COMMANDS),
        ("specs.md", interp.specs()),
        ("datasets.md", DATASETS),
        ("figures.md", kinds.KINDS | skill.KINDS),
    ],
    ids=["commands", "specs", "datasets", "figures"],
)
def test_the_page_lists_them_all(page, names):
    assert not [name for name in names if not re.search(f"`{name}[ `]", prose_of(page))]


def test_the_gallery_has_every_kind_labelled_as_synthetic():
    images = {path.name: path.read_text("utf-8") for path in (DOCS / "gallery").iterdir()}
    assert images.keys() == set(re.findall(r"\]\(gallery/(.*?)\)", prose_of("gallery.md")))
    assert not [kind for kind in kinds.KINDS | skill.KINDS if not any(name.endswith(f"{kind}.svg") for name in images)]
    assert not [name for name, svg in images.items() if "diagram" not in name and ">Synthetic data" not in svg]
