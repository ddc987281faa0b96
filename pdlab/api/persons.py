"""What a model of people is made of, without the analysis."""

from pd_people.fits import People, load_people
from pd_people.model import Parameter
from pd_people.person import Person

__all__ = ["Parameter", "People", "Person", "load_people"]
