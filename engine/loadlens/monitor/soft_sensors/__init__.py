"""Predicting one tag, such as a mill's current, from others. Start at `bank.py`."""
