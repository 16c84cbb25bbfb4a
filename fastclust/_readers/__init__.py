"""Data files, as rows and labelings that the library can score.

formats    picks a reader by a file's first bytes
base       what every reader provides
npy, text  the readers of arrays, and of text files and workbooks
typed      what the readers parquet, arff and h5ad share
options    how to read, and which columns to use
names      finds the files and columns that users name
roles, features   which columns are measurements, and which of them to use
data       several files as one data set, without its blank rows
scaling    features brought to a common scale
"""
