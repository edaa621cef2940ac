"""From the files of a model archive to one labelled array."""
