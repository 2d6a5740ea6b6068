# SPDX-License-Identifier: GPL-2.0
"""A parent and a forked child that each run a function of their own, below one that both have."""
import os


def in_child() -> int:
    return sum(i * i for i in range(1000000))


def in_parent() -> int:
    return sum(i + i for i in range(1000000))


def main() -> None:
    if os.fork():
        os.wait()
        in_parent()
    else:
        in_child()


main()
