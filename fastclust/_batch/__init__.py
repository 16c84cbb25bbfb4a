"""Many scores for many labelings.

registry  the table of scores
context   what scores are made of, each computed once for all that need it
evaluate  any scores for any labelings
ranking   what `evaluate` returns, and which labeling is best
compare   label scores between every two labelings
"""
