"""An alignment and its uncertainty, as one web page that needs nothing else."""

from betaalign_plugin.report.findings import Report, Summary
from betaalign_plugin.report.pages import INDEX_NAME, write_index, write_report
from betaalign_plugin.report.regions import sample_count

__all__ = ["INDEX_NAME", "Report", "Summary", "sample_count", "write_index", "write_report"]
