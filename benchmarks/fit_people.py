"""Fit the models of people that come with pdlab, and write pd_people/fitted/.

    python -m benchmarks.fit_people DBF2011.txt [MODEL...]

The file is that of Dal Bó and Fréchette (2011), from the paper's replication package.
"""

import sys
from dataclasses import replace

import pandas as pd

from analysis.people.study import fit_people
from analysis.readers import read_decisions
from pd_people.catalogue import MODELS
from pd_people.fits import shipped_file


def read_dbf2011(path: str) -> pd.DataFrame:
    columns = "subject=id,supergame=match,action=coop,session=date,treatment=delta+r"
    return read_decisions(path, columns=columns)


def main(path: str, *names: str) -> None:
    table = read_dbf2011(path)
    for name in names or MODELS:
        people = fit_people(table, name)
        people = replace(people, source=f"{people.source} of Dal Bó and Fréchette (2011)")
        people.save(shipped_file(name))
        print(people)


if __name__ == "__main__":
    main(*sys.argv[1:])
