from .scan import scan_report as scan_report
