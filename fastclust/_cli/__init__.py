"""The command line: a thin layer over the Python API.

app         options and exit codes
commands    what score, compare and select-k do
remarks     results in words, and what may mislead
output      results as a table, CSV or JSON, notes, and safe writing
labels_out, rows_out, table_files   a line for each input row, and the files that hold them
report      the HTML page
"""
