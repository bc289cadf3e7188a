"""Making a recorded call again, and comparing what it gives."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import involbp
from omicport.parity import answers
from omicport.parity.alternatives import other_readings
from omicport.parity.calls import named_arguments, normal_form, public_function
from omicport.parity.comparison import Stage
from omicport.parity.report import Result
from omicport.parity.tolerances import DIRECT, ITERATED
from omicport.parity.walking import Place, compared
from omicport.stored.fields import Fields
from omicport.stored.recordings import Arguments, Recording, read_recording
from omicport_core.errors import InputError

# Their results come from a fixed sequence of operations. Any other function may iterate.
_DIRECT_METHODS = (
    "fit_inv_olbp", "score_inv_olbp", "score_panel", "olbp_codes", "olbp_histograms",
    "mutual_information", "knnimpute", "collapse_probes", "project",
)  # fmt: skip
_STAGE_OF_METHOD = {"score_inv_olbp": "scores", "knnimpute": "imputed values"}


def load_recording(path: Path) -> Recording:
    """A recording, with its arguments in their normal form."""
    recording = read_recording(path)
    arguments = named_arguments(_function_of(recording), (), recording.arguments)
    return replace(recording, arguments=normal_form(recording.method, arguments))


def replay(recording: Recording, name: str, arguments: Arguments | None = None) -> Result:
    """Make the recorded call again, on its own arguments or on equal ones."""
    arguments = arguments or recording.arguments
    result = _function_of(recording)(**arguments)
    if recording.outputs is None:
        whole = Place(_STAGE_OF_METHOD.get(recording.method, "result"), "", _tolerance(recording.method, arguments))
        stages = compared(result, recording.result, whole)
    else:
        stages = _stages_of_outputs(recording.method, result, arguments, recording.outputs)
    found = Result.of(name, recording.method, recording.recorded_by, stages)
    return found if found.stage is None else replace(found, note=_explanation(recording, arguments, found.stage))


def _function_of(recording: Recording) -> Callable[..., Any]:
    function = public_function(recording.method)
    if function is None:
        raise InputError(f"It records {recording.method!r}, and this omicport has no such function.")
    return function


def _tolerance(method: str, arguments: Arguments) -> float:
    default_splines = (arguments.get("bins", 6), arguments.get("order", 3)) == (6, 3)
    return DIRECT if method in _DIRECT_METHODS and default_splines else ITERATED


def _stages_of_outputs(method: str, result: Any, arguments: Arguments, outputs: Fields) -> Iterator[Stage]:
    """Against what the original returns, which has its own shape."""
    match method:
        case "fit_inv_olbp":
            yield from answers.model_stages(result, outputs.part("model"))
            yield answers.scores_stage(involbp.score_inv_olbp(result, arguments["X_train"]), outputs.vector("scores"))
        case "score_inv_olbp":
            yield answers.scores_stage(result, outputs.vector("scores"))
        case "metafeatures":
            yield from answers.metafeatures_stages(result, outputs.numbers("M"), outputs.numbers("W"))
            if "GSortedInd" in outputs:
                yield answers.ranking_stage(result, outputs.numbers("W"), outputs.numbers("GSortedInd"))
        case "knnimpute":
            yield answers.imputed_stage(result, outputs.numbers("imputed"))
        case "find_attractor":
            yield from answers.attractor_stages(result, outputs)
        case "scan_attractors":
            yield from answers.scan_stages(result, outputs)
        case _:
            raise InputError(f"It holds the outputs of {method} in another language, for which there is no recorder.")


def _explanation(recording: Recording, arguments: Arguments, stage: str) -> str:
    """What may account for a difference."""
    from_python = recording.recorded_by.startswith("omicport")
    if recording.method == "metafeatures" and recording.outputs is not None and stage != "ranking" and not from_python:
        return other_readings(arguments, recording.outputs)
    if recording.version > 1 or "MATLAB" in recording.recorded_by:
        return ""
    if recording.method == "knnimpute":
        return (
            "It was recorded under omicport 0.1.0, whose knnimpute took the k nearest columns that have the value. "
            "MATLAB's rule, used now, takes the k nearest whether or not they have it. Record it again."
        )
    if recording.method == "find_attractor" and arguments["alpha"] == "adaptive":
        return (
            "It was recorded under omicport 0.1.0, which chose adaptive α and stopped its runs by a rule of its own. "
            "The authors' rule is used now. Record it again."
        )
    return ""
