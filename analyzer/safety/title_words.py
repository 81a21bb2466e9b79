"""The only words that a session's title may hold.

A title is stored while nobody is looking, and no rule can tell a passphrase or a name from ordinary words. So a title
is made of words that are known to be neither.
"""

_JOINING = """a about after again all an and any are as at before by can could current for from how i in into is it its
last latest let's lets me my new next of on open or our please that the these this to up we what why with you"""

_OF_WORK = """add address analyse analyze api app apply architecture audit backend benchmark branch broken bug build
bump cache change changelog check checkout ci clean cli client code codebase command comment commit compare config
configuration conflict continue coverage crash create data database debug delete dependencies dependency deploy
deployment design diff doc documentation endpoint error explain explore export fail failing failure feature feedback
field file find finish fix flag flaky following form format frontend function generate handle help history hook
implement implementation import improve install integration investigate issue lint linter list load log logging look
main make merge migrate migration missing module move optimize package page performance pipeline plan plugin pr prepare
problem production project publish pull push read readme rebase refactor release remove rename repo report repository
request resolve revert review run schema script search security server service set setup ship show simplify skill sort
spec staging start status style summarise summarize support sync task test tests ticket tool type typo ui understand
unit update upgrade verify version warning work workflow write"""

JOINING = frozenset(_JOINING.split())
OF_WORK = frozenset(form for word in _OF_WORK.split() for form in (word, f"{word}s"))
