from .readers import read_decisions as read_decisions
from .tables import write_decisions as write_decisions
