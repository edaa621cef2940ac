"""The marks, lettering and panels that several kinds of figure share."""
