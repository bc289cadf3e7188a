"""Explaining the pause of a first run."""

from contextlib import AbstractContextManager

from numba.core import event

from omicport.cli.messages import say


class _Notice(event.Listener):
    given = False

    def on_start(self, _: event.Event) -> None:
        if not self.given:
            say("Compiling for this machine. Later runs start sooner.")
        self.given = True

    def on_end(self, _: event.Event) -> None:
        pass


def compile_notice() -> AbstractContextManager[object]:
    """Say so, once, if a kernel is not in numba's cache."""
    return event.install_listener("numba:compile", _Notice())
