"""Casts and quantised arithmetic. operators.py has the rules."""
