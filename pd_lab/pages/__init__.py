"""Turns what the lab shows into HTML. This is the only place where text meets markup."""
