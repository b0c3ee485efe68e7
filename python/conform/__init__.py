"""The types that a Python backend meets. A backend needs this import only to name them."""

from conform.context import Context
from conform.graph import Graph, Node
from conform.memory import Allocation, Tiled

__all__ = ["Allocation", "Context", "Graph", "Node", "Tiled"]
