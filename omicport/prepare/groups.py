"""Which samples a validation keeps on one side of every split."""

import pandas as pd

from omicport.cli.messages import say
from omicport.prepare.labels import annotation
from omicport.readers import vocabulary
from omicport_core.errors import InputError, listed

NO_GROUP = "none"


def groups_of(facts: pd.DataFrame, group: str | None) -> pd.Series | None:
    """The column that was named or else one of patients, whose other samples would flatter a model."""
    if group == NO_GROUP:
        return None
    if group is not None:
        groups = annotation(facts, group)
        if len(lacking := groups.index[groups == ""]):
            raise InputError(f"no {group!r} is given for {listed(lacking)}. Fill it in, or --exclude them.")
        return groups
    for name in filter(vocabulary.PERSON_IDS.fullmatch, facts.columns):
        people = annotation(facts, name).replace(r"^\W*$", "", regex=True)  # "-" is nobody
        # A column called "patient" may also just say yes or no.
        if people[people != ""].duplicated().any() and people.nunique() > 2:
            say(f"Samples with the same {name!r} stay on one side of every split. --group {NO_GROUP} changes that.")
            return people.where(people != "", "only " + people.index)
    return None
