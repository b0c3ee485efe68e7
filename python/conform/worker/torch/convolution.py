"""Convolution and pooling. operators.py has the rules."""
