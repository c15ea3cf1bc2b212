"""Application services: what each command does, and who may run it.

Services are synchronous. They return values, and produce no user-facing text except errors and notices.
"""
