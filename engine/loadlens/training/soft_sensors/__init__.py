"""Fitting a soft sensor. Start at `fit.py`."""
