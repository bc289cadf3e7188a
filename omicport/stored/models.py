"""inv-olbp models on disk: R's own ``.rds``, or versioned JSON with the same fields. Loading runs no code."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from involbp import Head, Hyperparameters, InvOLBPModel, Training, UsualRange
from involbp.model import require_model
from omicport.readers.formats.r import MAGIC, load_r
from omicport.readers.opening import FilePath, opened, parsing
from omicport.stored.checksums import require_intact, sealed
from omicport.stored.fields import Fields, write_rds
from omicport.writers.atomic import atomic_path
from omicport_core.errors import InputError, listed

_FORMAT, _VERSION = "omicport inv_olbp_model", 2
_R_CLASS = "inv_olbp_model"
_R_FIELDS = ("feature_universe", "order_perm", "neighbor_offsets", "n_codes", "head", "hp")
# In an .rds file the format, the version and the checksum are an attribute, where R's functions do not look.
_R_ATTRIBUTE = "omicport"
_RESTORE = "Restore it from a copy, or fit it again."


def save_model(model: InvOLBPModel, path: FilePath) -> None:
    """Save a fitted model, as JSON or as an ``.rds`` file that R can score.

    Parameters
    ----------
    model : InvOLBPModel
        From :func:`involbp.fit_inv_olbp`, or from :func:`involbp.fit_panel`, which adds a seventh field, ``training``.
    path : str or path-like
        A name that ends in ``.json``, or in ``.rds`` for R's ``readRDS`` and ``score_inv_olbp``.

    Raises
    ------
    InputError
        If ``model`` is not a model, the name has another ending, or the file cannot be written.

    See Also
    --------
    load_model : Read the file back.

    Notes
    -----
    Both formats keep every bit of every number, and carry a checksum. The file is either written whole or left as it
    was. JSON is much quicker for thousands of features.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from involbp import fit_inv_olbp
    >>> model = fit_inv_olbp([[1, 2, 3, 4, 5], [5, 3, 4, 1, 2]], [0, 1], feature_names=list("abcde"))
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, f"{folder}/model.rds")
    ...     load_model(f"{folder}/model.rds") == model
    True
    """
    require_model(model)
    writers = {".json": _write_json, ".rds": _write_rds}
    suffix = Path(path).suffix.lower()
    if suffix not in writers:
        raise InputError(f"{path}: A model is saved as .json or .rds. End the name with one of those.")
    with atomic_path(path) as scratch:
        writers[suffix](model, scratch)


def load_model(path: FilePath) -> InvOLBPModel:
    """Read a model that :func:`save_model` or R's ``saveRDS`` wrote.

    Parameters
    ----------
    path : str or path-like
        A JSON or ``.rds`` file, from this or any earlier version of omicport, or from R.

    Returns
    -------
    InvOLBPModel
        The model, which scores exactly as it did before it was saved.

    Raises
    ------
    InputError
        If the file is damaged or edited, holds something else, contradicts itself or comes from a newer omicport.

    See Also
    --------
    save_model : Write the file.
    involbp.score_inv_olbp : Score samples with the model.

    Notes
    -----
    Loading runs no code. Fields that were added to a model in R are ignored.

    Examples
    --------
    >>> from omicport.parity import SHIPPED_CASES
    >>> load_model(SHIPPED_CASES / "inv_olbp/help_page_p4.rds").hp.neighbors
    4
    """
    with opened(path) as source, parsing(path, "a model"):
        if source.start.startswith(MAGIC):
            fields = load_r(path, {_R_CLASS: _fields_from_r})
            if not isinstance(fields, Fields):
                raise InputError(f'It is not an {_R_CLASS}. In R, save the fit alone: saveRDS(model, "model.rds")')
        elif b"{" in source.start[:64]:
            fields = Fields.from_json(source)
            fields.require_format(_FORMAT, _VERSION)
            require_intact(fields, _RESTORE)
        else:
            raise InputError("It is not a model. Give the .json or .rds file that omicport or R's saveRDS wrote.")
        try:
            return model_from(fields)
        except InputError as error:
            raise InputError(f"The model is damaged: {error} Fit or save it again.") from None


def model_fields(model: InvOLBPModel) -> dict[str, Any]:
    """All that is stored of a model: R's fields, in R's order and with R's types, and then its training, if any."""
    head = model.head
    fields = {
        "feature_universe": model.feature_universe.to_numpy(dtype=object),
        "order_perm": model.order_perm.to_numpy(dtype=object),
        "neighbor_offsets": np.array(model.neighbor_offsets),
        "n_codes": float(model.n_codes),
        "head": {name: getattr(head, name) for name in ("type", "center", "scale", "active", "coef", "intercept")},
        "hp": asdict(model.hp),
    }
    if model.training:
        fields["training"] = _training_fields(model.training)
    return fields


def model_from(fields: Fields) -> InvOLBPModel:
    head, hp = fields.part("head"), fields.part("hp")
    center, scale, coef = (head.vector(name) for name in ("center", "scale", "coef"))
    parts: dict[str, Any] = {
        "feature_universe": fields.names("feature_universe"),
        "order_perm": fields.names("order_perm"),
        "neighbor_offsets": fields.vector("neighbor_offsets"),
        "n_codes": fields.number("n_codes"),
        "head": Head(head.text("type"), center, scale, head.flags("active"), coef, head.number("intercept")),
        "hp": Hyperparameters(hp.number("neighbors"), hp.number("min_features"), hp.number("eps")),
        "training": _training_from(fields.part("training")) if "training" in fields else None,
    }
    return InvOLBPModel(**parts)


def _training_fields(training: Training) -> dict[str, Any]:
    return asdict(training) | {
        "classes": np.array(training.classes, dtype=object),
        "log_odds": np.array(training.log_odds),
        "usual_range": {name: np.array(limits) for name, limits in asdict(training.usual_range).items()},
    }


def _training_from(fields: Fields) -> Training:
    usual = fields.part("usual_range")
    limits: dict[str, Any] = {name: usual.vector(name) for name in ("agreement", "zeros", "plate_zeros")}
    parts: dict[str, Any] = {
        "classes": fields.names("classes"),
        "scale": fields.text("scale"),
        "threshold": fields.number("threshold"),
        "threshold_rule": fields.text("threshold_rule"),
        "log_odds": fields.vector("log_odds"),
        "usual_range": UsualRange(**limits),
    }
    return Training(**parts)


def _write_json(model: InvOLBPModel, path: Path) -> None:
    document = sealed(_FORMAT, _VERSION, model_fields(model) | {"n_codes": model.n_codes})
    # A field to a line is both readable and many times faster than json's own indenting.
    lines = (f' "{name}": {json.dumps(value, default=np.ndarray.tolist)}' for name, value in document.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii", newline="\n")


def _write_rds(model: InvOLBPModel, path: Path) -> None:
    from rdata.conversion.to_r import build_r_object
    from rdata.parser import RObjectType

    classes = model.training.classes if model.training else ()
    unwritable = [name for name in (*model.feature_universe, *classes) if "\0" in name]
    if unwritable:
        raise InputError(f"R's names cannot hold a NUL character, as {listed(unwritable)} does. Save it as .json.")

    def classed_list(model: InvOLBPModel, converter: Any) -> Any:
        fields = model_fields(model)
        # A symbol is spelled out where it is first converted and referred to after that, so keep the file's order.
        values = [converter.convert_to_r_object(value) for value in fields.values()]
        attributes = converter.convert_to_r_attributes(_r_attributes(fields))
        return build_r_object(RObjectType.VEC, value=values, is_object=True, attributes=attributes)

    write_rds(path, model, constructor_dict={InvOLBPModel: classed_list})


def _r_attributes(fields: Mapping[str, Any]) -> dict[str, Any]:
    names = np.array(list(fields))
    attributes = {"names": names, "class": _R_CLASS}
    if tuple(fields) == _R_FIELDS:
        return attributes  # R's own model stays identical() to what R builds, and gzip's checksum guards it
    document = sealed(_FORMAT, _VERSION, fields)
    header = {name: value for name, value in document.items() if name not in fields}
    return attributes | {_R_ATTRIBUTE: header | {"fields": names}}


def _fields_from_r(content: Any, attributes: Mapping[str, Any]) -> Fields:
    """A model's fields. The checksum covers those that omicport saved, so others may be added in R."""
    fields = Fields(content)
    if _R_ATTRIBUTE not in attributes:
        return fields
    header = Fields(attributes).part(_R_ATTRIBUTE)
    header.require_format(_FORMAT, _VERSION)
    saved = {name: fields[name] for name in header.names("fields") if name in fields}
    document = Fields({name: header[name] for name in header if name != "fields"} | saved)
    require_intact(document, f'{_RESTORE} If you changed it in R on purpose: attr(model, "{_R_ATTRIBUTE}") <- NULL')
    return document
