"""Tables whose cells are text, as people type and save them.

delimited, workbook   the readers
separator, records    what cuts a text's cells; where its rows end, and the parser
layout                where the table starts, and whether it has a header
cells, numbers        what the cells hold
"""
