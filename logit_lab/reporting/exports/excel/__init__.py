"""The Excel workbook: the report's tables, and a calculator of live formulas."""
