from .tables import write_decisions as write_decisions
