"""From the files of a model archive to one labelled array.

`gather.py` holds the steps in order. Work on one file (`header`, `overlaps`, `reduce`) is done by pure Dask tasks.
"""
