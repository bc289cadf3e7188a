from . import plots as plots
from .models import load_model as load_model
from .models import save_model as save_model
from .parity.regression import assert_matches as assert_matches
from .parity.regression import record as record
from .readers import read_matrix as read_matrix
from .scans import load_scan as load_scan
from .scans import save_scan as save_scan
