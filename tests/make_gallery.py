"""Redraws the images of docs/gallery.md, by following that page."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from pages import DOCS, Reader, blocks_of

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Reader().follow(blocks_of("gallery.md"))
        for image in Path().glob("*.svg"):
            shutil.copyfile(image, DOCS / "gallery" / image.name)
