"""The implementation of tools/install.

It must run on Python 3.6, the version in Apollo's containers, with only the
standard library. `command` is the entry point. `plan` works out what the fork
is to hold, from the `release` and the fork's `ledger`, and `tree` writes it.

"Stock" means the fork's own content, as it is without an installation.
"""
