"""One self-contained HTML page for each command.

page        lays out sections, with users' text escaped
selection   the page of select-k
clusters    what sets each cluster apart, and whether it is stable
scores      the pages of score and compare
"""
