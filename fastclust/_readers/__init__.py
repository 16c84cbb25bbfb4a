"""Data files, as rows and labelings that the library can score.

formats   picks a reader by a file's first bytes
base      what every reader provides
npy, parquet, workbook, text   the readers
layout, cells, numbers         where a table lies in a sheet or a text, and what its cells hold
options   how to read, and which columns to use
data      several files as one data set: its features, labelings and blank rows
"""
