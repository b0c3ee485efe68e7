"""What the pytest plugin shares with every check of its process."""

from collections.abc import Callable
from typing import Any

seed = 0
on_result: list[Callable[[dict[str, Any]], None]] = []
