"""Tables whose cells are text, as people type and save them.

delimited, workbook   the readers
records               a text's encoding, separator and rows
layout                where the table starts, and whether it has a header
cells, numbers        what the cells hold
"""
