# A conform baseline: the failures that are known, and the cases that each backend supports.
version: 1

failures:
  - backend: "python:vendor.py"
    kind: mismatch
    reason: The output is the right one times 2.
    cases:
      - soft@n=6

supported:
  "python:vendor.py":
    soft:
      - n=5
      - n=6
    sum: all
