"""The command that turns the files of a model archive into data for a fit."""
