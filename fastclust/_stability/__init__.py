"""How well a clustering survives resampling.

api     the public function, and the counts that it keeps
refits  each kind of estimator, as a function of the rows to fit
result  what `stability` returns
"""
