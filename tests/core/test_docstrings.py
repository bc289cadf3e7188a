"""Every public function and class has full numpydoc."""

import inspect
import re
from dataclasses import is_dataclass
from importlib import import_module

import pytest

validation = pytest.importorskip("numpydoc.validate")

PACKAGES = ["involbp", "metafeatures", "omicport", "omicport.parity", "omicport.plots", "omicport.reports"]
METHOD_PACKAGES = ("involbp", "metafeatures")
# numpydoc's checks: sections that are known and in order, a summary, and each parameter and result described.
CHECKS = {"GL06", "GL07", "GL08", "SS01", "PR01", "PR02", "PR03", "PR04", "PR07", "PR10", "RT01", "RT03", "YD01"}


def public_names():
    for package in PACKAGES:
        module = import_module(package)
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, Exception)):
                yield f"{package}.{name}"


def required_sections(value):
    if inspect.isfunction(value):
        science = ["Notes", "References"] if value.__module__.startswith(METHOD_PACKAGES) else []
        return ["Raises", "See Also", *science, "Examples"]
    if hasattr(value, "fit"):
        return ["Attributes", "See Also", "Notes", "References", "Examples"]
    return ["See Also"]


def faults(value):
    """What numpydoc finds, and each default that is not stated."""
    docstring = validation.get_doc_object(value)
    validator = validation.Validator(docstring)
    found = [text for code, text in validation.validate(docstring)["errors"] if code in CHECKS]
    for name, parameter in inspect.signature(value).parameters.items():
        described_type = validator.doc_all_parameters.get(name, ["default"])[0]
        if parameter.default is not parameter.empty and not {"default", "optional"} & words(described_type):
            found.append(f'Parameter "{name}" does not give its default after its type')
    return found


def words(text):
    return set(re.findall(r"\w+", text))


@pytest.mark.parametrize("name", list(public_names()))
def test_the_docstring_is_complete(name):
    package, _, attribute = name.rpartition(".")
    value = getattr(import_module(package), attribute)
    sections = validation.get_doc_object(value)
    missing = [f"No {section} section" for section in required_sections(value) if not sections[section]]
    if is_dataclass(value):
        inherited = [validation.get_doc_object(base) for base in value.__mro__ if is_dataclass(base)]
        entries = [entry for each in inherited for entry in each["Attributes"] + each["Parameters"]]
        described = {word for entry in entries for word in words(entry.name or entry.type)}
        fields = [field for field in inspect.signature(value).parameters if not field.startswith("_")]
        missing += [f'Attribute "{field}" is not described' for field in fields if field not in described]
    else:
        missing += faults(value)
    assert not missing, f"{name}: {'; '.join(missing)}"
