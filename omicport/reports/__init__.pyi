from .attractor_page import scan_report as scan_report
from .validation import save_validation as save_validation
from .validation import validation_report as validation_report
