"""Reading a plate on the scale that its model remembers, unless the user names another."""

from contextlib import suppress
from pathlib import Path

from involbp import InvOLBPModel
from omicport.prepare.cohorts import ReadOptions, read_abundances
from omicport.readers import Study
from omicport_core.errors import InputError


def read_plate(path: Path, read_options: ReadOptions, scale: str | None, model: InvOLBPModel) -> tuple[Study, str]:
    """The plate, and the scale that it was read on."""

    def read(scale: str) -> tuple[Study, str]:
        return read_abundances(path, read_options | {"scale": scale, "features": model.order_perm}), scale

    remembered = model.training.scale if model.training else "linear"
    if scale or remembered == "linear":
        return read(scale or remembered)
    if remembered != "ct":
        # Logarithms keep a sample's order, so they score alike whether or not they are undone. Reading the values as
        # they stand serves a linear file too, and only negative logarithms need the remembered scale.
        with suppress(InputError):
            return read("linear")
    try:
        return read(remembered)
    except InputError as error:
        raise InputError(f"{error} {scale_note(remembered)}") from error


def scale_note(scale: str) -> str:
    return f"The file was read with the model's --scale {scale}. For linear values, add --scale linear."
