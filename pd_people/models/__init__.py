"""The built-in models of people, one in each module. `pd_people.catalogue` names them."""
