"""Simulation-based calibration: fits to data that the spec itself has made must find their known truths."""
