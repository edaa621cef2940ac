"""The report: everything about a fit on one HTML page."""
