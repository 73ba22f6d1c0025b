"""The error with which a process stands down."""


class SecondWriter(Exception):
    def __init__(self, other: str) -> None:
        super().__init__(
            f"{other}, so this process stands down. "
            "Two writers would double notices and requests. Stop the other to run this one."
        )
