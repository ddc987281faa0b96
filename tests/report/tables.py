"""Small decision tables for the tests."""

import pandas as pd


def played(*subjects, **columns):
    """Each subject is a text such as "CC CD | DD": outcomes, with | between supergames."""
    rows = [
        (subject, supergame, number, outcome[0], outcome[1])
        for subject, text in enumerate(subjects, 1)
        for supergame, outcomes in enumerate(text.split("|"), 1)
        for number, outcome in enumerate(outcomes.split(), 1)
    ]
    names = ["subject", "supergame", "round", "action", "partner_action"]
    return pd.DataFrame(rows, columns=names).assign(**columns)


def together(*tables):
    return pd.concat(tables, ignore_index=True)
