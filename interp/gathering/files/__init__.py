"""The archive file by file: which there are, what each holds, and whether they agree."""
