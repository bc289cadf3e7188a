from .recorders import recorder_source as recorder_source
from .report import Report as Report
from .report import Result as Result
from .runner import SHIPPED_CASES as SHIPPED_CASES
from .runner import check as check
