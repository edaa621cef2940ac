"""Specs and results as people see them: diagrams, equations, figures and the report."""
