"""Norms, activations and losses, and their gradients. operators.py has the rules."""
