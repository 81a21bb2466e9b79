"""What is kept of an old session once its transcript is gone: compressed lists, in the place of its rows.

A packed session is known by a number. The lists hold all that a lesson is worked out from, so a lesson comes out the
same. Mere counts would not do: they cannot tell whether a session that comes back, a fork, or a lesson that is merged
into another was counted already.
"""
