"""The command line: a thin layer over the Python API.

app         options and exit codes
commands    what score, compare and select-k do
output      results as a table, CSV or JSON, notes, and safe writing
labels_out  the input rows with their clusters
report      the HTML page
"""
