"""The command line: a thin layer over the Python API.

app       options and exit codes
commands  what score, compare and select-k do
sources   one reader for each file format
data      several files as one data set: its features, labels and blank rows
output    results as a table, CSV or JSON, notes, and safe writing
report    the HTML page
"""
