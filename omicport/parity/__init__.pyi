from .checking import SHIPPED_CASES as SHIPPED_CASES
from .checking import check as check
from .recorders import recorder_source as recorder_source
from .report import Report as Report
from .report import Result as Result
