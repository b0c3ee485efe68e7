"""The first round of faults that imitate public bug reports. _reported.py says how they are written."""

import _round_1_basic
import _round_1_layers
from _reported import backend

backend(globals(), _round_1_basic, _round_1_layers)
