"""Selection, indexing, reductions and mixtures of experts. operators.py has the rules."""
